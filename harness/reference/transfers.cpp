#include "reference/transfers.h"

#include "base/phase_clock.h"
#include "reference/filter.h"

namespace tileproof::reference {
namespace {

TexelRange exactly(const Codes& codes, Origin origin) { return {codes, codes, codes, {origin}}; }

struct Spread {
  double least = kUnbounded;
  double most = -kUnbounded;
  double mean = 0;
};

Spread spread_of(const Image& image, size_t pixel, int c, const Channel& channel) {
  Spread spread;
  for (int sample = 0; sample < image.samples; ++sample) {
    const Codes codes = image.codes(pixel * image.samples + sample);
    const double value = channel.decode(codes[c]);
    spread.least = std::min(spread.least, value);
    spread.most = std::max(spread.most, value);
    spread.mean += value / image.samples;
  }
  return spread;
}

// An average's precision is the driver's. Our own bound is one step for each round of pairwise
// averaging.
double averaging_error(const Channel& channel, const Spread& spread, int samples) {
  return channel.step(std::max(std::abs(spread.least), std::abs(spread.most))) * std::log2(samples);
}

// A blit takes each value through a float, which may then round either way.
TexelRange nearest_texel(const Contents& source, Point at) {
  const FormatInfo& format = info(source.codes.format);
  const size_t index = source.codes.index(static_cast<int>(at.x), static_cast<int>(at.y));
  TexelRange texel = exactly(source.codes.codes(index), Origin::copied);
  for (int c = 0; !format.is_integer() && c < format.channel_count; ++c) {
    texel.state = {.origin = Origin::copied, .written = kAllChannels, .writes = 1};
    if (!((source.packed >> c) & 1)) store(format.channels[c], read(format, texel, c), texel, c);
  }
  texel.state.undefined = source.undefined_at(index);
  return texel;
}

TexelRange filtered_texel(const Contents& source, Point at, bool is_lenient) {
  const FormatInfo& format = info(source.codes.format);
  const Real4 value =
      sample(source.codes, {at.x, at.x * kFixedFunctionError}, {at.y, at.y * kFixedFunctionError},
             {.filter = Filter::linear, .is_lenient = is_lenient});
  TexelRange texel{.state = {Origin::copied, source.undefined.empty() ? uint8_t{0} : kAllChannels}};
  for (int c = 0; c < format.channel_count; ++c) store(format.channels[c], value[c], texel, c);
  return texel;
}

// With its index at each end of a region that keeps its size.
template <class Visit>
void for_each_texel(Region region, const Image& source, const Image& target, Visit visit) {
  const auto [from, to] = region;
  for (int y = 0; y < to.height; ++y) {
    const size_t first = source.index(from.x, from.y + y);
    const size_t first_target = target.index(to.x, to.y + y);
    for (size_t i = 0; i < static_cast<size_t>(to.width) * source.samples; ++i)
      visit(first + i, first_target + i);
  }
}

}  // namespace

ExpectedImage resolve(const Image& samples, ResolveMode mode) {
  const PhaseTimer timer(Phase::reference);
  const FormatInfo& format = info(samples.format);
  ExpectedImage result(samples.format, samples.size);
  for (size_t pixel = 0; pixel < result.states.size(); ++pixel) {
    TexelRange texel = exactly(samples.codes(pixel * samples.samples), Origin::resolved);
    for (int c = 0; !format.is_integer() && c < format.channel_count; ++c) {
      if (mode == ResolveMode::sample_zero) {
        if (is_depth(samples.format)) store(format.channels[c], read(format, texel, c), texel, c);
        continue;
      }
      const Channel& channel = format.channels[c];
      const Spread spread = spread_of(samples, pixel, c, channel);
      const double error =
          mode == ResolveMode::average ? averaging_error(channel, spread, samples.samples) : 0;
      const double value = mode == ResolveMode::average ? spread.mean
                           : mode == ResolveMode::min   ? spread.least
                                                        : spread.most;
      store(channel, {value, error}, texel, c);
    }
    result.set(pixel, texel);
  }
  return result;
}

Expected any_one_sample(const Image& samples) {
  Expected result{{resolve(samples, ResolveMode::sample_zero)}};
  for (size_t texel = 0; texel < samples.texel_count(); ++texel) {
    const size_t pixel = texel / samples.samples;
    if (const Codes codes = samples.codes(texel); codes != result.images[0].ideal.codes(pixel)) {
      result.alternatives[pixel].push_back({exactly(codes, Origin::resolved)});
    }
  }
  return result;
}

ExpectedImage between_samples(const Image& samples) {
  const FormatInfo& format = info(samples.format);
  ExpectedImage image = resolve(samples, ResolveMode::average);
  for (size_t pixel = 0; pixel < image.states.size(); ++pixel) {
    TexelRange texel = image.range(pixel);
    for (int c = 0; c < format.channel_count; ++c) {
      const Spread spread = spread_of(samples, pixel, c, format.channels[c]);
      const double error =
          format.is_integer() ? 0 : averaging_error(format.channels[c], spread, samples.samples);
      texel.low[c] = format.channels[c].encode(spread.least - error, Rounding::down);
      texel.high[c] = format.channels[c].encode(spread.most + error, Rounding::up);
    }
    image.set(pixel, texel);
  }
  return image;
}

ExpectedImage average_of_encoded(const Image& samples) {
  ExpectedImage image = resolve(samples, ResolveMode::average);
  for (size_t pixel = 0; pixel < image.states.size(); ++pixel) {
    TexelRange texel = image.range(pixel);
    for (int c = 0; c < info(samples.format).channel_count; ++c) {
      Channel linear = info(samples.format).channels[c];
      linear.numeric = Numeric::unorm;
      const Spread spread = spread_of(samples, pixel, c, linear);
      store(linear, {spread.mean, averaging_error(linear, spread, samples.samples)}, texel, c);
    }
    image.set(pixel, texel);
  }
  return image;
}

void confine_resolve(Expected& resolved, Rect area, const Contents& samples,
                     const ExpectedImage& before) {
  ExpectedImage& image = resolved.images[0];
  for (int y = 0; y < image.ideal.size.height; ++y) {
    for (int x = 0; x < image.ideal.size.width; ++x) {
      const size_t pixel = image.ideal.index(x, y);
      for (int sample = 0; sample < samples.codes.samples; ++sample) {
        image.states[pixel].undefined |= samples.undefined_at(samples.codes.index(x, y, sample));
      }
      if (area.contains(x, y)) continue;
      image.set(pixel, before.range(pixel));
      resolved.alternatives.erase(pixel);
    }
  }
}

Contents moved(const Contents& source, Region region, Size size) {
  const Image& image = source.codes;
  Contents result{Image(image.format, size, image.samples), {}, source.packed};
  result.undefined.resize(result.codes.texel_count());
  for_each_texel(region, image, result.codes, [&](size_t from, size_t to) {
    result.codes.set_codes(to, image.codes(from));
    result.undefined[to] = source.undefined_at(from);
  });
  return result;
}

ExpectedImage copy(const Contents& source, Region region, ExpectedImage target) {
  const PhaseTimer timer(Phase::reference);
  for_each_texel(region, source.codes, target.ideal, [&](size_t from, size_t to) {
    TexelRange texel = exactly(source.codes.codes(from), Origin::copied);
    texel.state.undefined = source.undefined_at(from);
    target.set(to, texel);
  });
  return target;
}

ExpectedImage blit(const Contents& source, Region region, const Blit& how, ExpectedImage target,
                   bool is_lenient) {
  const PhaseTimer timer(Phase::reference);
  const auto [from, to] = region;
  const auto place = [&](int at, int to_side, int from_start, int from_side) {
    const double share = (at + 0.5) / to_side;
    return from_start + (how.mirrored ? 1 - share : share) * from_side;
  };
  for (int y = 0; y < to.height; ++y) {
    for (int x = 0; x < to.width; ++x) {
      const Point at{place(x, to.width, from.x, from.width),
                     place(y, to.height, from.y, from.height)};
      target.set(target.ideal.index(to.x + x, to.y + y),
                 how.filter == Filter::linear ? filtered_texel(source, at, is_lenient)
                                              : nearest_texel(source, at));
    }
  }
  return target;
}

}  // namespace tileproof::reference
