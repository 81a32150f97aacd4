#include "shaders/deferred/codes.h"

#include "reference/texel.h"

namespace tileproof::reference {
namespace {

// The precisions of exp2 and log2 are those of spirvenv-op-prec, and pow inherits both.
Real power_of_two(const Real& x) {
  const double ulps = (x.ulp == kHalfUlp ? 1 : 3) + 2 * x.magnitude();
  return rounded(std::exp2(x.value), std::exp2(x.low), std::exp2(x.high), x.ulp, ulps);
}

Real binary_logarithm(const Real& x) {
  const Real result = rounded(std::log2(x.value), std::log2(x.low), std::log2(x.high), x.ulp, 3);
  const double near_one = x.ulp == kHalfUlp ? 0x1p-7 : 0x1p-21;
  return x.high < 0.5 || x.low > 2 ? result : result.widened(near_one);
}

// Of a number from 0 to 1.
Real raised(const Real& x, double exponent) {
  const auto of = [&](double end) {
    return end > 0 ? power_of_two(as(x.ulp, exponent) * binary_logarithm(Real(end, 0, x.ulp))) : 0;
  };
  return Real::between(std::pow(x.value, exponent), of(x.low).low, of(x.high).high, x.ulp);
}

// Near the knee, a shader may take either piece.
Real either_piece(const Real& x, double knee, const Real& below, const Real& above) {
  const Real at = as(x.ulp, knee);
  if (x.high < at.low) return below;
  if (x.low > at.high) return above;
  return Real::between(x.value <= knee ? below.value : above.value, std::min(below.low, above.low),
                       std::max(below.high, above.high), x.ulp);
}

Real to_srgb(const Real& x) {
  const auto constant = [&](double number) { return as(x.ulp, number); };
  return either_piece(x, 0.0031308, x * constant(12.92),
                      raised(x, 1 / 2.4) * constant(1.055) - constant(0.055));
}

Real from_srgb(const Real& x) {
  const auto constant = [&](double number) { return as(x.ulp, number); };
  return either_piece(x, 0.04045, x / constant(12.92),
                      raised((x + constant(0.055)) / constant(1.055), 2.4));
}

uint32_t floor_within(double x, double top) {
  return static_cast<uint32_t>(x > 0 ? std::min(x, top) : 0);
}

CodeRange floors_of(const Real& x, double top) {
  return {floor_within(x.value, top), floor_within(x.low, top), floor_within(x.high, top)};
}

// Codes on both sides of zero are no range of unsigned numbers, so each side is an outcome.
CodeRange encode_signed(int bits, const Real& share, Choices& choices) {
  const double top = all_ones(bits - 1);
  const Real scaled = (share * 2 - 1) * top + 0.5;
  double low = std::max(std::floor(scaled.low), -top);
  double high = std::min(std::floor(scaled.high), top);
  if (low < 0 && high >= 0) {
    const bool is_negative = choices.choose(scaled.value < 0);
    (is_negative ? high : low) = is_negative ? -1 : 0;
  }
  const auto code = [&](double x) { return static_cast<int32_t>(x) & all_ones(bits); };
  return {code(std::clamp(std::floor(scaled.value), low, high)), code(low), code(high)};
}

CodeRange encode_float(int bits, const Real& value, Choices& choices) {
  TexelRange texel;
  store({Numeric::sfloat, 0, bits}, value, texel, 0);
  const uint32_t sign = 1U << (bits - 1);
  uint32_t low = texel.low[0];
  uint32_t high = texel.high[0];
  if (low & sign) {
    const bool is_negative = (high & sign) || choices.choose(value.value < 0);
    std::tie(low, high) = is_negative ? std::pair(std::max(high, sign), low) : std::pair(0U, high);
  }
  return {std::clamp(texel.ideal[0], low, high), low, high};
}

constexpr double kLargestRgb9e5 = 65408;
constexpr int kRgb9e5Shift = 24;  // The exponent's bias, and the nine bits of a mantissa.

Real rgb9e5_step(int exponent) {
  return power_of_two(Real(exponent - kRgb9e5Shift, 0, kSingleUlp));
}

int rgb9e5_exponent(double brightest) {
  const int exponent = brightest > 0 ? std::max(std::ilogb(brightest) + 16, 0) : 0;
  return std::min(exponent + (std::ldexp(brightest, kRgb9e5Shift - exponent) >= 511.5), 31);
}

}  // namespace

Real share_of_range(const Field& field, const Real& value) {
  const auto [least, greatest] = field.range;
  const auto constant = [&](double x) { return as(value.ulp, x); };
  const Real share = saturate(
      field.has_unit_range() ? value : (value - constant(least)) / constant(greatest - least));
  if (!field.curve) return share;
  const auto [kind, parameter] = *field.curve;
  if (kind == CurveKind::gamma) return saturate(raised(share, 1 / parameter));
  if (kind == CurveKind::srgb) return saturate(to_srgb(share));
  return saturate(binary_logarithm(1 + constant(parameter) * share) /
                  constant(std::log2(1 + parameter)));
}

Real value_in_range(const Field& field, const Real& share) {
  const auto constant = [&](double x) { return as(share.ulp, x); };
  Real even = share;
  if (field.curve) {
    const auto [kind, parameter] = *field.curve;
    switch (kind) {
      case CurveKind::gamma: even = raised(saturate(share), parameter); break;
      case CurveKind::srgb: even = from_srgb(saturate(share)); break;
      case CurveKind::log:
        even = (power_of_two(share * constant(std::log2(1 + parameter))) - 1) / constant(parameter);
    }
  }
  const auto [least, greatest] = field.range;
  return field.has_unit_range() ? even : even * constant(greatest - least) + constant(least);
}

CodeRange encode_bits(const Field& field, int bits, const Real& number, Choices& choices) {
  if (field.encoding == Encoding::floating) return encode_float(bits, number, choices);
  if (field.is_signed) return encode_signed(bits, number, choices);
  const double top = all_ones(bits);
  if (!field.rounding) return floors_of(number * top + 0.5, top);
  const auto& [bias, scale] = *field.rounding;
  return floors_of(number * as(number.ulp, scale.value_or(top)) + as(number.ulp, bias), top);
}

Real decode_bits(const Field& field, int bits, CodeRange codes, double ulp) {
  const auto [ideal, low, high] = codes;
  if (field.encoding == Encoding::floating) {
    const Channel channel{Numeric::sfloat, 0, bits};
    const auto [least, most] = std::minmax({channel.decode(low), channel.decode(high)});
    const double smallest = bits == 16 ? kSmallestHalf : kSmallestSingle;
    return within_range(channel.decode(ideal), least, most, ulp, smallest, kLargestSingle);
  }
  if (!field.is_signed) return Real::between(ideal, low, high, ulp) / all_ones(bits);
  const Real code = Real::between(sign_extended(ideal, bits), sign_extended(low, bits),
                                  sign_extended(high, bits), ulp);
  return code / all_ones(bits - 1) * 0.5 + 0.5;
}

// An engine may scale by exp2 and a division, so their errors are allowed.
std::array<CodeRange, 4> encode_rgb9e5(const Real4& colour, Choices& choices) {
  Real3 clamped;
  for (int c = 0; c < 3; ++c) clamped[c] = as(kSingleUlp, min(max(colour[c], 0), kLargestRgb9e5));
  const Real brightest = max(clamped[0], max(clamped[1], clamped[2]));
  const int likeliest = rgb9e5_exponent(brightest.value);
  const Real scaled = brightest / rgb9e5_step(likeliest);
  int exponent = rgb9e5_exponent(std::ldexp(scaled.low, likeliest - kRgb9e5Shift));
  const int highest = rgb9e5_exponent(std::ldexp(scaled.high, likeliest - kRgb9e5Shift));
  while (exponent < highest && choices.choose(exponent < likeliest)) ++exponent;
  const auto mantissa = [&](int c) {
    return floors_of(clamped[c] / rgb9e5_step(exponent) + 0.5, 511);
  };
  const auto shared = static_cast<uint32_t>(exponent);
  return {mantissa(0), mantissa(1), mantissa(2), {shared, shared, shared}};
}

Real4 decode_rgb9e5(const std::array<CodeRange, 4>& codes) {
  const Real step = rgb9e5_step(static_cast<int>(codes[3].ideal));
  const auto channel = [&](int c) {
    return Real::between(codes[c].ideal, codes[c].low, codes[c].high, kSingleUlp) * step;
  };
  return {channel(0), channel(1), channel(2)};
}

}  // namespace tileproof::reference
