#include "plan/levels.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"

namespace tileproof {
namespace {

// Primes, so that a tile drawn in the wrong place never lines up with the pattern.
constexpr Size kPeriod{19, 13};

Image tiled(const Image& tile, Size size) {
  Image image(tile.format, size, tile.samples);
  const size_t tile_row = tile.bytes.size() / tile.size.height;
  const size_t row = image.bytes.size() / size.height;
  for (int y = 0; y < size.height; ++y) {
    uint8_t* to = &image.bytes[y * row];
    size_t filled = std::min(tile_row, row);
    std::memcpy(to, &tile.bytes[y % tile.size.height * tile_row], filled);
    for (; filled < row; filled *= 2) std::memcpy(to + filled, to, std::min(filled, row - filled));
  }
  return image;
}

}  // namespace

Vec4 level_value(Format format, const Codes& levels) {
  Vec4 value{};
  for (int c = 0; c < 4; ++c) {
    const uint32_t level = (narrow_channels(format) >> c) & 1 ? levels[c] % 2 * kTopLevel
                                                              : levels[c] % (kTopLevel + 1);
    value[c] = info(format).is_integer() ? std::round(level * level_step(format, c)) : level / 7.0;
  }
  return value;
}

uint8_t narrow_channels(Format format) {
  uint8_t narrow = 0;
  for (int c = 0; c < info(format).channel_count; ++c) {
    if (info(format).channels[c].bits < 5) narrow |= 1 << c;
  }
  return narrow;
}

uint32_t narrow_channels(const Plan& plan, const Step& step) {
  uint32_t narrow = 0;
  for (size_t location = 0; location < step.outputs.size(); ++location) {
    if (step.outputs[location] == kUnused) continue;
    narrow |= uint32_t{narrow_channels(plan.format_of(step.outputs[location]))} << (4 * location);
  }
  return narrow;
}

uint32_t integer_step(Format format) {
  int bits = 32;
  for (int c = 0; c < info(format).channel_count; ++c) {
    bits = std::min(bits, info(format).channels[c].bits);
  }
  return all_ones(bits) / kTopLevel;
}

double level_step(Format format, int channel) {
  if (!info(format).is_integer()) return 1.0 / kTopLevel;
  if (const uint32_t step = integer_step(format)) return step;
  return all_ones(info(format).channels[channel].bits) / double{kTopLevel};
}

bool has_poison_pattern(const ImageSpec& image) {
  return image.poison == Poison::pattern && image.samples == 1 && is_color(image.format);
}

Vec4 poison_value(Format format) {
  if (is_depth(format)) return {0.28125};
  if (format == Format::S8_UINT) return {0xa5};
  return level_value(format, {7, 0, 7, 0});
}

Image first_rows(const Plan& plan, int index) {
  constexpr int kLeastRows = 128;
  const Plane plane = plan.planes()[index];
  const ImageSpec& image = plan.images[plane.image];
  Image tile(plane.format, has_poison_pattern(image) ? kPeriod : Size{1, 1}, plane.samples);
  Random random(index);
  for (size_t texel = 0; texel < tile.texel_count(); ++texel) {
    const uint32_t bits = random.next();
    tile.set_values(texel, has_poison_pattern(image)
                               ? level_value(plane.format, {bits, bits >> 3, bits >> 6, bits >> 9})
                               : poison_value(plane.format));
  }
  if (image.poison_period) tile = tiled(tile, *image.poison_period);
  const int rows = (kLeastRows + tile.size.height - 1) / tile.size.height * tile.size.height;
  return tiled(tile, {plane.size.width, std::min(rows, plane.size.height)});
}

Image first_contents(const Plan& plan, int index) {
  const Plane plane = plan.planes()[index];
  if (plane.buffer == kUnused) return tiled(first_rows(plan, index), plane.size);
  Image image(plane.format, plane.size);
  std::memcpy(image.bytes.data(), plan.buffers[plane.buffer].entries->data(), image.bytes.size());
  return image;
}

}  // namespace tileproof
