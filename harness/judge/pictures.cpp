#include "judge/pictures.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"

namespace tileproof {
namespace {

using Rgb = std::array<uint8_t, 3>;

uint8_t to_byte(double unit) { return static_cast<uint8_t>(Channel{.bits = 8}.encode(unit)); }

template <class ColourOf>
Picture draw(Size size, ColourOf colour_of) {
  const size_t pixels = static_cast<size_t>(size.width) * size.height;
  Picture picture{size.width, size.height, std::vector<uint8_t>(3 * pixels)};
  for (size_t pixel = 0; pixel < pixels; ++pixel) {
    std::ranges::copy(colour_of(pixel), &picture.rgb[3 * pixel]);
  }
  return picture;
}

double unit_value(const Channel& channel, uint32_t code) {
  if (channel.numeric == Numeric::snorm) return channel.decode(code) * 0.5 + 0.5;
  return channel.is_float() ? channel.decode(code) : code / double(all_ones(channel.bits));
}

Rgb category_colour(uint32_t value) {
  // Okabe and Ito's palette, which stays distinct under colour blindness.
  static constexpr Rgb kPalette[]{{0, 114, 178},  {230, 159, 0},  {0, 158, 115}, {204, 121, 167},
                                  {86, 180, 233}, {240, 228, 66}, {213, 94, 0},  {128, 128, 128}};
  if (value < std::size(kPalette)) return kPalette[value];
  const uint32_t bits = scramble(value);
  return {static_cast<uint8_t>(bits), static_cast<uint8_t>(bits >> 8),
          static_cast<uint8_t>(bits >> 16)};
}

constexpr Channel kHalf{Numeric::sfloat, 0, 16};

// By half-precision code, which is 16 times finer than a display level.
uint8_t level_of_half(uint32_t code) {
  static const std::vector<uint8_t> levels = [] {
    std::vector<uint8_t> table(kHalf.encode(INFINITY) + 1, 255);
    for (uint32_t i = 0; i + 1 < table.size(); ++i) {
      const double light = kHalf.decode(i);
      table[i] = to_byte(std::pow(light / (1 + light), 1 / 2.2));
    }
    return table;
  }();
  return code < levels.size() ? levels[code] : 0;  // Negative light and NaN show black.
}

}  // namespace

uint8_t display_level(double light) { return level_of_half(kHalf.encode(light)); }

Picture display(const Image& lighting, int sample) {
  return draw(lighting.size, [&](size_t pixel) {
    const size_t texel = pixel * lighting.samples + sample;
    if (lighting.format == Format::R16G16B16A16_SFLOAT) {
      const Codes half = lighting.codes(texel);
      return Rgb{level_of_half(half[0]), level_of_half(half[1]), level_of_half(half[2])};
    }
    const Vec4 light = lighting.values(texel);
    return Rgb{display_level(light[0]), display_level(light[1]), display_level(light[2])};
  });
}

Picture raw_view(const Image& image, int sample) {
  const FormatInfo& format = info(image.format);
  return draw(image.size, [&](size_t pixel) {
    const Codes codes = image.codes(pixel * image.samples + sample);
    Rgb colour{};
    for (int c = 0; c < 3; ++c) {
      const int from = format.channel_count == 1 ? 0 : c;
      if (from < format.channel_count) {
        colour[c] = to_byte(unit_value(format.channels[from], codes[from]));
      }
    }
    return colour;
  });
}

Picture false_colour(std::span<const Lane> lanes, const Images& images, int sample) {
  const Image& first = *images[lanes[0].parts[0].image];
  return draw(first.size, [&](size_t pixel) {
    const auto code = [&](const Lane& lane) {
      return lane.code([&](int i) { return images[i]->codes(pixel * first.samples + sample); });
    };
    if (lanes[0].kind == LaneKind::integer) return category_colour(code(lanes[0]));
    const double unit = unit_value(lanes[0].channel, code(lanes[0]));
    if (lanes.size() == 1) {
      return Rgb{to_byte(1.4 * unit), to_byte(unit * unit), to_byte(0.45 - 0.25 * unit)};
    }
    Rgb colour{0, 0, 128};
    for (size_t c = 0; c < std::min<size_t>(lanes.size(), 3); ++c) {
      colour[c] = to_byte(unit_value(lanes[c].channel, code(lanes[c])));
    }
    return colour;
  });
}

Picture difference_view(const Picture& picture, const std::vector<Mark>& marks) {
  return draw({picture.width, picture.height}, [&](size_t pixel) {
    if (marks[pixel] == Mark::wrong) return Rgb{255, 40, 40};
    if (marks[pixel] == Mark::open) return Rgb{200, 170, 0};
    const auto grey = static_cast<uint8_t>(picture.rgb[3 * pixel + 1] / 4);
    return Rgb{grey, grey, grey};
  });
}

}  // namespace tileproof
