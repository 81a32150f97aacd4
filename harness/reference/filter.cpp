#include "reference/filter.h"

#include <numbers>

#include "reference/depth_stencil.h"

namespace tileproof::reference {
namespace {

// A coordinate that is known less well than this tells nothing.
constexpr double kMostTexelsOfDoubt = 8;

bool is_vague(const Real& x) { return !(x.high - x.low <= kMostTexelsOfDoubt); }

int floor_of(double x) { return static_cast<int>(std::floor(x)); }

Real4 either(Real4 likely, const Real4& other) {
  for (int c = 0; c < 4; ++c) likely[c] = reference::either(likely[c], other[c]);
  return likely;
}

Real4 anything() {
  const Real any = Real::unbounded(0, kSingleUlp);
  return {any, any, any, any};
}

Real4 texel_at(const Image& image, int x, int y, Sampler sampler) {
  x += static_cast<int>(sampler.offset.x);
  y += static_cast<int>(sampler.offset.y);
  const auto wrapped = [](int at, int side) { return (at % side + side) % side; };
  Codes codes = image.codes(
      sampler.repeats ? image.index(wrapped(x, image.size.width), wrapped(y, image.size.height))
                      : image.clamped_index(x, y));
  if (sampler.has_border && !whole(image.size).contains(x, y)) {
    const FormatInfo& format = info(image.format);
    for (int c = 0; c < format.channel_count; ++c) codes[c] = format.channels[c].encode(1);
  }
  const TexelRange texel{codes, codes, codes, {.is_lenient = sampler.is_lenient}};
  Real4 result;
  for (int c = 0; c < 4; ++c) result[c] = read(info(image.format), texel, c);
  return result;
}

// Gives `visit` each texel that the filter may take.
template <class Visit>
void visit_footprint(const Image& image, const Real& x, const Real& y, Sampler sampler,
                     Visit visit) {
  const double reach = kSubtexel + (sampler.filter == Filter::linear ? 0.5 : 0);
  for (int row = floor_of(y.low - reach); row <= floor_of(y.high + reach); ++row) {
    for (int column = floor_of(x.low - reach); column <= floor_of(x.high + reach); ++column)
      visit(texel_at(image, column, row, sampler));
  }
}

Real4 mixed(const Real4& from, const Real4& to, double share) {
  if (share == 0) return from;
  Real4 result;
  for (int c = 0; c < 4; ++c) {
    result[c] = Real::between(std::lerp(from[c].value, to[c].value, share),
                              std::lerp(from[c].low, to[c].low, share),
                              std::lerp(from[c].high, to[c].high, share), kSingleUlp);
  }
  return result;
}

// Of a function that is linear between whole numbers: all that it takes over a range.
template <class Function>
Real4 over_range(const Real& x, Function function) {
  Real4 result = either(either(function(x.value), function(x.low)), function(x.high));
  for (int whole = floor_of(x.low) + 1; whole < x.high; ++whole)
    result = either(result, function(whole));
  return result;
}

// Vulkan does not say how precise a filter's arithmetic is. One step is our own bound.
Real4 roughened(Real4 texel, Format format) {
  for (int c = 0; c < info(format).channel_count; ++c)
    texel[c] = texel[c].widened(info(format).channels[c].step(texel[c].magnitude()));
  return texel;
}

Real4 bilinear(const Image& image, const Real& x, const Real& y, Sampler sampler) {
  const auto from_centres = [](const Real& at) {
    return Real::between(at.value - 0.5, at.low - 0.5, at.high - 0.5, 0).widened(kSubtexel);
  };
  const auto in_row = [&](double across, int row) {
    const int left = floor_of(across);
    return mixed(texel_at(image, left, row, sampler), texel_at(image, left + 1, row, sampler),
                 across - left);
  };
  const auto in_column = [&](double across) {
    return over_range(from_centres(y), [&](double down) {
      const int top = floor_of(down);
      return mixed(in_row(across, top), in_row(across, top + 1), down - top);
    });
  };
  return roughened(over_range(from_centres(x), in_column), image.format);
}

// The face and the place on it (textures-cubemap-face-selection).
Real4 texel_towards(std::span<const Contents> faces, const Vec3& direction) {
  const auto [x, y, z] = direction;
  const auto major = std::ranges::max_element(direction, {}, [](double v) { return std::abs(v); });
  const size_t face = 2 * (major - direction.begin()) + (*major < 0);
  const std::array<Point, 6> places{{{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}}};
  const Image& image = faces[face].codes;
  const auto in_texels = [&](double along) {
    return Real((along / std::abs(*major) + 1) / 2 * image.size.width);
  };
  return sample(image, in_texels(places[face].x), in_texels(places[face].y), {});
}

}  // namespace

Real either(const Real& likely, const Real& other) {
  return Real::between(likely.value, std::min(likely.low, other.low),
                       std::max(likely.high, other.high), likely.ulp);
}

// It is from its larger part to the sum of both times the root of 2 (textures-scale-factor).
Real scale_factor(const Real& across, const Real& down) {
  const Real x = abs(across);
  const Real y = abs(down);
  return Real::between(std::hypot(x.value, y.value), std::max(x.low, y.low),
                       std::numbers::sqrt2 * (x.high + y.high), kSingleUlp);
}

Real level_of_detail(const Real& scale, bool is_lenient) {
  // Vulkan gives this logarithm no precision, and a piecewise-linear one is so much too low.
  const double roughness = is_lenient ? 0.087 : 0;
  return Real::between(std::log2(scale.value), std::log2(scale.low) - roughness,
                       std::log2(scale.high), 0);
}

std::optional<size_t> layer_at(const Real& coordinate, size_t layers) {
  const auto layer = [last = static_cast<double>(layers) - 1](double z) {
    return std::lround(z > 0 ? std::min(z, last) : 0);
  };
  if (layer(coordinate.low - kSubtexel) != layer(coordinate.high + kSubtexel)) return {};
  return layer(coordinate.value);
}

Real4 sample(const Image& image, const Real& x, const Real& y, Sampler sampler) {
  if (is_vague(x) || is_vague(y)) return anything();
  const bool is_linear = sampler.filter == Filter::linear;
  Real4 result = is_linear ? bilinear(image, x, y, sampler)
                           : texel_at(image, floor_of(x.value), floor_of(y.value), sampler);
  if (is_linear && !sampler.is_lenient) return result;
  visit_footprint(image, x, y, sampler, [&](const Real4& each) { result = either(result, each); });
  return result;
}

Real4 sample_levels(std::span<const Contents> levels, const Real& u, const Real& v, const Real& lod,
                    Filter between_levels, Sampler sampler) {
  const int last = static_cast<int>(levels.size()) - 1;
  const auto in_level = [&](int level) {
    const Image& image = levels[std::min(level, last)].codes;
    return sample(image, u * image.size.width, v * image.size.height, sampler);
  };
  const Real level = min(max(lod.widened(kSubtexel), 0), last);
  Real4 result = in_level(floor_of(level.value + 0.5));
  const bool mixes = between_levels == Filter::linear && level.high > 0;
  if (mixes) {
    const auto between = [&](double at) {
      return mixed(in_level(floor_of(at)), in_level(floor_of(at) + 1), at - floor_of(at));
    };
    result = roughened(over_range(level, between), levels[0].codes.format);
    if (!sampler.is_lenient) return result;
  }
  const int first = floor_of(level.low + (mixes ? 0 : 0.5));
  for (int other = first; other <= floor_of(level.high + (mixes ? 1 : 0.5)); ++other)
    result = either(result, in_level(other));
  return result;
}

Real4 sample_cube(std::span<const Contents> faces, const Real3& direction) {
  const double length = std::max(
      {std::abs(direction[0].value), std::abs(direction[1].value), std::abs(direction[2].value)});
  const double texel = 2 * length / faces[0].codes.size.width;
  // The corners of the range then reach every texel that it holds.
  const auto is_known = [&](const Real& each) { return each.high - each.low < texel / 4; };
  if (!std::ranges::all_of(direction, is_known)) return anything();
  Real4 result = texel_towards(faces, {direction[0].value, direction[1].value, direction[2].value});
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 other{};
    for (int c = 0; c < 3; ++c) {
      const Real range = direction[c].widened(kSubtexel * texel / 2);
      other[c] = (corner >> c) & 1 ? range.high : range.low;
    }
    result = either(result, texel_towards(faces, other));
  }
  return result;
}

// How a linear filter weighs the outcomes is the driver's choice
// (textures-depth-compare-operation).
Real sample_comparing(const Image& depths, const Real& x, const Real& y, Compare test,
                      const Real& incoming, Sampler sampler) {
  const Real nearest = texel_at(depths, floor_of(x.value), floor_of(y.value), sampler)[0];
  const double likely = holds(test, incoming.value, nearest.value);
  const Real open = Real::between(likely, 0, 1, kSingleUlp);
  const bool is_linear = sampler.filter == Filter::linear;
  if (is_vague(x) || is_vague(y) || (is_linear && sampler.is_lenient)) return open;
  // The shader's value may be converted to the texture's format.
  const Real converted = incoming.widened(info(depths.format).channels[0].step(incoming.value));
  bool all_agree = true;
  visit_footprint(depths, x, y, sampler, [&](const Real4& each) {
    all_agree &= settled(test, converted, each[0]) == (likely == 1);
  });
  return all_agree ? Real(likely, is_linear ? kFixedFunctionError : 0, kSingleUlp) : open;
}

}  // namespace tileproof::reference
