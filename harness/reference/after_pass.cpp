#include "reference/after_pass.h"

#include "base/phase_clock.h"
#include "plan/levels.h"
#include "reference/texel.h"

namespace tileproof::reference {
namespace {

// Filter weights are snapped to 4 bits at worst (limits-subTexelPrecisionBits).
constexpr double kSubtexel = 1.0 / 16;

TexelRange exactly(const Codes& codes, Origin origin) { return {codes, codes, codes, {origin}}; }

struct Spread {
  double least = kUnbounded;
  double most = -kUnbounded;
  double mean = 0;
};

Spread spread_of(const Image& image, size_t pixel, int c) {
  Spread spread;
  for (int sample = 0; sample < image.samples; ++sample) {
    const Codes codes = image.codes(pixel * image.samples + sample);
    const double value = info(image.format).channels[c].decode(codes[c]);
    spread.least = std::min(spread.least, value);
    spread.most = std::max(spread.most, value);
    spread.mean += value / image.samples;
  }
  return spread;
}

// An average's precision is the driver's; allow one step for each round of pairwise averaging.
double averaging_error(const Channel& channel, const Spread& spread, int samples) {
  return channel.step(std::max(std::abs(spread.least), std::abs(spread.most))) * std::log2(samples);
}

Real filter_linearly(const Image& source, double x, double y, int c) {
  const auto left = static_cast<int>(std::floor(x));
  const auto top = static_cast<int>(std::floor(y));
  Spread spread;
  for (int corner = 0; corner < 4; ++corner) {
    const int column = left + corner % 2;
    const int row = top + corner / 2;
    const double value = source.values(source.index(std::clamp(column, 0, source.size.width - 1),
                                                    std::clamp(row, 0, source.size.height - 1)))[c];
    spread.least = std::min(spread.least, value);
    spread.most = std::max(spread.most, value);
    spread.mean += value * (1 - std::abs(x - column)) * (1 - std::abs(y - row));
  }
  const double step = info(source.format).channels[c].step(spread.most);
  return {spread.mean, 2 * kSubtexel * (spread.most - spread.least) + step};
}

Codes outline(const Image& source, PostKind kind, int x, int y) {
  const auto class_at = [&](int column, int row) {
    return source.codes(source.index(std::clamp(column, 0, source.size.width - 1),
                                     std::clamp(row, 0, source.size.height - 1)))[3] /
           32;
  };
  const auto edge = [&](int column, int row) {
    return class_at(column, row) != class_at(x, y) ? 255U : 0U;
  };
  if (kind == PostKind::gathered_outline) {
    return {edge(x, y + 1), edge(x + 1, y + 1), edge(x + 1, y), edge(x, y)};
  }
  return {edge(x - 1, y), edge(x + 1, y), edge(x, y - 1), edge(x, y + 1)};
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
      const Spread spread = spread_of(samples, pixel, c);
      const Channel& channel = format.channels[c];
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

Expected resolve_in_any_mode(const Image& samples) {
  const FormatInfo& format = info(samples.format);
  if (format.is_integer()) return any_one_sample(samples);
  Expected result{{resolve(samples, ResolveMode::average)}};
  ExpectedImage& image = result.images[0];
  for (size_t pixel = 0; pixel < image.states.size(); ++pixel) {
    TexelRange texel = image.range(pixel);
    for (int c = 0; c < format.channel_count; ++c) {
      const Spread spread = spread_of(samples, pixel, c);
      const double error = averaging_error(format.channels[c], spread, samples.samples);
      texel.low[c] = format.channels[c].encode(spread.least - error, Rounding::down);
      texel.high[c] = format.channels[c].encode(spread.most + error, Rounding::up);
    }
    image.set(pixel, texel);
  }
  return result;
}

void confine_resolve(ExpectedImage& resolved, Rect area, const Expected& samples, int attachment) {
  const ExpectedImage& source = samples.images[attachment];
  const Format format = resolved.ideal.format;
  TexelRange untouched;
  clear(info(format), poison_value(format), untouched);
  untouched.state = {};
  for (int y = 0; y < resolved.ideal.size.height; ++y) {
    for (int x = 0; x < resolved.ideal.size.width; ++x) {
      const size_t pixel = resolved.ideal.index(x, y);
      for (int sample = 0; sample < source.ideal.samples; ++sample) {
        resolved.states[pixel].undefined |=
            source.states[source.ideal.index(x, y, sample)].undefined;
      }
      if (!area.contains(x, y)) resolved.set(pixel, untouched);
    }
  }
}

ExpectedImage post_process(const Image& source, PostKind kind, uint8_t packed) {
  const PhaseTimer timer(Phase::reference);
  const FormatInfo& format = info(source.format);
  const int scale = Post{kind}.scale();
  const bool is_converted = kind >= PostKind::post_process && !format.is_integer();
  ExpectedImage result(source.format, {source.size.width * scale, source.size.height * scale});
  for (int y = 0; y < result.ideal.size.height; ++y) {
    for (int x = 0; x < result.ideal.size.width; ++x) {
      const size_t upright = source.index(x / scale, y / scale);
      const size_t from =
          kind == PostKind::blit_mirrored ? source.texel_count() - 1 - upright : upright;
      TexelRange texel =
          exactly(Post{kind}.is_outline() ? outline(source, kind, x, y) : source.codes(from),
                  Origin::copied);
      // A blit and a shader take each value through a float, which may then round either way.
      for (int c = 0; is_converted && c < format.channel_count; ++c) {
        texel.state = {Origin::copied, 0, 15, 1};
        if (kind == PostKind::sample_linear) {
          const Real value = filter_linearly(source, x / 2.0 - 0.25, y / 2.0 - 0.25, c);
          store(format.channels[c], value, texel, c);
        } else if (!((packed >> c) & 1)) {
          store(format.channels[c], read(format, texel, c), texel, c);
        }
      }
      result.set(result.ideal.index(x, y), texel);
    }
  }
  return result;
}

}  // namespace tileproof::reference
