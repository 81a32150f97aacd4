#include "plan/format.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/archive.h"

namespace tileproof {
namespace {

struct RegistryRow {
  std::string_view name;
  int value;
  std::string_view numeric;
  int bytes;
  std::array<int, 10> places;  // Offset and bits of each colour, then bits of depth and stencil.
};

constexpr FormatInfo describe(const RegistryRow& row) {
  constexpr std::array<std::string_view, 6> kNumerics{"UNORM", "SNORM",  "SRGB",
                                                      "UINT",  "SFLOAT", "UFLOAT"};
  const auto position = std::ranges::find(kNumerics, row.numeric) - kNumerics.begin();
  const auto numeric = static_cast<Numeric>(position);
  const int depth_bits = row.places[8];
  const int stencil_bits = row.places[9];
  if (depth_bits + stencil_bits > 0) {
    const int bits = depth_bits > 0 ? depth_bits : stencil_bits;
    return {.name = row.name,
            .bytes = static_cast<int>(std::bit_ceil(static_cast<unsigned>(bits)) / 8),
            .channel_count = 1,
            .channels = {{{numeric, 0, bits}}},
            .masks = {all_ones(bits)},
            .has_depth = depth_bits > 0,
            .has_stencil = stencil_bits > 0,
            .held_exactly = depth_bits == 0};
  }
  const bool fits_words = std::has_single_bit(static_cast<unsigned>(row.bytes)) &&
                          row.places[1] <= 32 && row.bytes <= 16;
  if (position == std::ssize(kNumerics) || !fits_words) return {};
  FormatInfo result{.name = row.name, .bytes = row.bytes, .held_exactly = true};
  for (int c = 0; c < 4 && row.places[2 * c + 1] != 0; ++c) {
    const int bits = row.places[2 * c + 1];
    const bool is_linear_alpha = numeric == Numeric::srgb && c == 3;
    result.channels[c] = {is_linear_alpha ? Numeric::unorm : numeric, row.places[2 * c], bits};
    result.masks[c] = all_ones(bits);
    result.channel_count = c + 1;
    result.held_exactly = result.held_exactly && bits % 8 == 0;
  }
  return result;
}

// Exact for magnitudes below 2^63, and much quicker than the C library's on baseline x86-64.
int64_t round_to_integer(double value, Rounding rounding) {
  if (rounding == Rounding::nearest) value += 0.5;
  const auto truncated = static_cast<int64_t>(value);
  const auto back = static_cast<double>(truncated);
  return rounding == Rounding::up ? truncated + (back < value) : truncated - (back > value);
}

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

struct FloatShape {
  int mantissa_bits;
  int bias;

  explicit FloatShape(const Channel& channel)
      : mantissa_bits(channel.bits == 32 ? 23
                                         : channel.bits - 5 - (channel.numeric == Numeric::sfloat)),
        bias(channel.bits == 32 ? 127 : 15) {}

  uint32_t infinity() const { return static_cast<uint32_t>(2 * bias + 1) << mantissa_bits; }
  int exponent_of(double magnitude) const {
    const int exponent = static_cast<int>(std::bit_cast<uint64_t>(magnitude) >> 52) - 1023;
    return std::clamp(exponent, 1 - bias, bias + 1);
  }
};

uint32_t sign_bit(const Channel& channel) {
  return channel.numeric == Numeric::sfloat ? 1U << (channel.bits - 1) : 0;
}

double decode_float(const Channel& channel, uint32_t code) {
  const FloatShape shape(channel);
  const uint32_t magnitude = code & ~sign_bit(channel);
  if (magnitude > shape.infinity()) return std::numeric_limits<double>::quiet_NaN();
  const int exponent = static_cast<int>(magnitude >> shape.mantissa_bits);
  const uint32_t mantissa =
      (magnitude & all_ones(shape.mantissa_bits)) | (exponent ? 1U << shape.mantissa_bits : 0);
  const double value =
      magnitude == shape.infinity()
          ? std::numeric_limits<double>::infinity()
          : mantissa * power_of_two(std::max(exponent, 1) - shape.bias - shape.mantissa_bits);
  return magnitude == code ? value : -value;
}

uint32_t encode_float(const Channel& channel, double value, Rounding rounding) {
  const FloatShape shape(channel);
  if (std::isnan(value)) return shape.infinity() + 1;
  if (value < 0) {
    if (channel.numeric == Numeric::ufloat) return 0;
    const Rounding mirrored = rounding == Rounding::nearest ? rounding
                              : rounding == Rounding::up    ? Rounding::down
                                                            : Rounding::up;
    return sign_bit(channel) | encode_float(channel, -value, mirrored);
  }
  const int exponent = shape.exponent_of(std::abs(value));
  if (exponent > shape.bias) {
    return shape.infinity() - (rounding == Rounding::down && std::isfinite(value));
  }
  // A mantissa that rounds up to the next power of two carries into the exponent.
  const int64_t mantissa =
      round_to_integer(value * power_of_two(shape.mantissa_bits - exponent), rounding);
  return static_cast<uint32_t>((int64_t{exponent + shape.bias - 1} << shape.mantissa_bits) +
                               mantissa);
}

const std::array<double, 256> kSrgbValues = [] {
  std::array<double, 256> values{};
  for (size_t code = 0; code < values.size(); ++code) values[code] = srgb_to_linear(code / 255.0);
  return values;
}();

}  // namespace

constinit decltype(kFormats) kFormats = [] {
#define TILEPROOF_ROW(name, value, numeric, bytes, ...) \
  {#name, value, #numeric, bytes, {__VA_ARGS__}},
  constexpr RegistryRow kRows[]{TILEPROOF_FORMATS(TILEPROOF_ROW)};
#undef TILEPROOF_ROW
  std::array<FormatInfo, 256> table{};
  for (const RegistryRow& row : kRows) table[row.value] = describe(row);
  return table;
}();

const std::vector<Format>& known_formats() {
  static const std::vector<Format> known = [] {
    std::vector<Format> formats;
    for (size_t value = 0; value < kFormats.size(); ++value) {
      if (!kFormats[value].name.empty()) formats.push_back(static_cast<Format>(value));
    }
    return formats;
  }();
  return known;
}

void transfer(Archive& archive, Format& format) {
  std::vector<std::string_view> names;
  for (const Format each : known_formats()) names.push_back(info(each).name);
  size_t index = std::ranges::find(known_formats(), format) - known_formats().begin();
  archive.choice(index, names);
  if (archive.is_reading()) format = known_formats()[index];
}

std::array<double, 2> resolvable_difference(Format format, double greatest_depth) {
  constexpr int kMantissaBits = 23;
  const Channel& channel = info(format).channels[0];
  if (!channel.is_float()) return {std::ldexp(1, -channel.bits), std::ldexp(2, -channel.bits)};
  // The depth that the device takes the exponent of has been rounded.
  const auto unit = [](double depth) {
    return depth > 0 ? std::ldexp(1, std::ilogb(depth) - kMantissaBits) : 0;
  };
  return {unit(greatest_depth * (1 - 1e-4)), unit(greatest_depth * (1 + 1e-4))};
}

double srgb_to_linear(double encoded) {
  return encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
}

double linear_to_srgb(double linear) {
  if (linear >= 1) return 1;
  return linear <= 0.0031308 ? linear * 12.92 : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

double Channel::decode_others(uint32_t code) const {
  switch (numeric) {
    case Numeric::snorm: return static_cast<double>(rank(code)) / all_ones(bits - 1);
    case Numeric::srgb: return kSrgbValues[code];
    case Numeric::uint: return code;
    default: return decode_float(*this, code);
  }
}

uint32_t Channel::encode(double value, Rounding rounding) const {
  if (is_float()) return encode_float(*this, value, rounding);
  if (std::isnan(value)) value = 0;
  const double top = all_ones(bits);
  double scaled = 0;
  switch (numeric) {
    case Numeric::unorm: scaled = std::clamp(value, 0.0, 1.0) * top; break;
    case Numeric::snorm: scaled = std::clamp(value, -1.0, 1.0) * all_ones(bits - 1); break;
    case Numeric::srgb: scaled = linear_to_srgb(std::max(value, 0.0)) * top; break;
    default: scaled = std::clamp(value, 0.0, top);
  }
  return static_cast<uint32_t>(round_to_integer(scaled, rounding)) & all_ones(bits);
}

double Channel::step(double value) const {
  if (is_float()) {
    const FloatShape shape(*this);
    return power_of_two(shape.exponent_of(std::abs(value)) - shape.mantissa_bits);
  }
  if (numeric != Numeric::srgb) return decode(1);
  const uint32_t below = std::min(encode(value, Rounding::down), 254U);
  return kSrgbValues[below + 1] - kSrgbValues[below];
}

}  // namespace tileproof
