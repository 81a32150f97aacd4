#include "reference/leniency.h"

namespace tileproof::reference {
namespace {

constexpr size_t kMostLenientOutcomes = 256;

// A load converts to a format of the driver's choice, and the store may then round either way
// (renderpass-precision). Floats come back exactly.
void reload(const FormatInfo& format, uint8_t packed, int times, TexelRange& texel) {
  if (format.held_exactly || format.is_integer() || format.channels[0].is_float()) return;
  for (int c = 0; times > 0 && c < format.channel_count; ++c) {
    // The comparison lets packed bits round once for each write.
    if ((packed >> c) & 1) {
      texel.state.written |= 1 << c;
      continue;
    }
    for (int time = 0; time < times; ++time) {
      const TexelRange stored{texel.ideal, texel.low, texel.high};
      store(format.channels[c], read(format, stored, c), texel, c);
    }
  }
  texel.state.writes = std::min(texel.state.writes + times, kMostWrites);
}

}  // namespace

LenientSamples::LenientSamples(const Request& request, std::vector<Reload> reloads)
    : work_(request, true), pipeline_(work_), reloads_(std::move(reloads)) {
  for (const int plane : work_.planes)
    start_.push_back(untouched(work_.start_of(plane), request.plan, plane));
}

void LenientSamples::find_primitives_in(int row) {
  row_ = row;
  in_row_.clear();
  for (uint32_t t = 0; t < work_.primitives.size(); ++t) {
    const Box& box = work_.primitives[t].box();
    if (box.min.y <= row + 1 && box.max.y >= row) in_row_.push_back(t);
  }
}

void LenientSamples::run(int x, int y, int sample, Expected::Outcome& texels) {
  const auto format_of = [&](size_t i) -> const FormatInfo& {
    return info(start_[i].ideal.format);
  };
  const auto reload_texel = [&](size_t i, bool is_written) {
    const auto comes_now = [&](const Reload& each) {
      return each.plane == work_.planes[i] && each.area.contains(x, y) &&
             (!is_written || !each.is_first_instance);
    };
    reload(format_of(i), work_.packed[i],
           static_cast<int>(std::ranges::count_if(reloads_, comes_now)), texels[i]);
  };
  for (size_t i = 0; i < texels.size(); ++i) {
    texels[i].state.is_snapshot = !work_.start_of(work_.planes[i]).codes.empty();
    reload_texel(i, false);
  }
  std::span<const uint32_t> primitives = in_row_;
  Expected::Outcome before;
  for (const Event& event : work_.events) {
    for (TexelRange& texel : texels) texel.state.is_lenient = true;
    before = texels;
    pipeline_.run({&event, 1}, x, y, sample, primitives, choices_, texels);
    primitives = {std::ranges::lower_bound(primitives, event.end_primitive), primitives.end()};
    if (event.kind == Event::Kind::discard) continue;
    for (size_t i = 0; i < texels.size(); ++i) {
      if (texels[i] == before[i]) continue;
      const FormatInfo& format = format_of(i);
      if (format.channels[0].numeric == Numeric::srgb) {
        const bool is_cleared = event.kind == Event::Kind::set;
        allow_for_srgb(format, is_cleared ? kAllChannels : texels[i].state.written, texels[i]);
      }
      reload_texel(i, true);
    }
  }
}

std::vector<Expected::Outcome> LenientSamples::outcomes(size_t texel) {
  const auto pixel = static_cast<int>(texel / work_.samples);
  const int y = pixel / work_.size.width;
  if (y != row_) find_primitives_in(y);
  std::vector<Expected::Outcome> all;
  choices_.reset();
  do {
    if (all.size() == kMostLenientOutcomes) return {};
    Expected::Outcome& texels = all.emplace_back();
    for (const ExpectedImage& image : start_) texels.push_back(image.range(texel));
    run(pixel % work_.size.width, y, static_cast<int>(texel % work_.samples), texels);
  } while (choices_.next());
  return all;
}

void allow_for_srgb(const FormatInfo& format, uint8_t channels, TexelRange& texel) {
  constexpr Channel kSrgb{Numeric::srgb, 0, 8};
  for (int c = 0; c < std::min(format.channel_count, 3); ++c) {
    if (!((channels >> c) & 1)) continue;
    const Channel& channel = format.channels[c];
    const Real range = Real::between(channel.decode(texel.ideal[c]), channel.decode(texel.low[c]),
                                     channel.decode(texel.high[c]), 0);
    store(channel, range.widened(kLenientSrgbCodes * kSrgb.step(range.value)), texel, c);
  }
}

}  // namespace tileproof::reference
