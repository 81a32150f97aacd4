#pragma once

#include <registry/formats.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace tileproof {

// With VkFormat's names and values.
enum class Format : uint8_t {
#define TILEPROOF_ENUMERATOR(name, value, ...) name = (value),
  TILEPROOF_FORMATS(TILEPROOF_ENUMERATOR)
#undef TILEPROOF_ENUMERATOR
};

enum class Numeric : uint8_t { unorm, snorm, srgb, uint, sfloat, ufloat };
enum class Rounding { down, nearest, up };

constexpr uint32_t all_ones(int bits) { return static_cast<uint32_t>((uint64_t{1} << bits) - 1); }

// One channel of a format, and the conversions between its codes and the values shaders see.
struct Channel {
  Numeric numeric = Numeric::unorm;
  int offset = 0;
  int bits = 0;

  double decode(uint32_t code) const {
    return numeric == Numeric::unorm ? code / static_cast<double>(all_ones(bits))
                                     : decode_others(code);
  }
  uint32_t encode(double value, Rounding rounding = Rounding::nearest) const;
  // Orders codes as their values are ordered. NaN lies beyond the infinities.
  int64_t rank(uint32_t code) const {
    const uint32_t sign = 1U << (bits - 1);
    if (numeric == Numeric::sfloat && (code & sign)) return -int64_t{code & ~sign};
    // The two lowest SNORM codes both mean -1.
    if (numeric == Numeric::snorm && (code & sign)) {
      return std::max(int64_t{code} - 2 * int64_t{sign}, 1 - int64_t{sign});
    }
    return code;
  }
  // The distance between neighbouring codes near a value.
  double step(double value) const;
  bool is_float() const { return numeric == Numeric::sfloat || numeric == Numeric::ufloat; }

 private:
  double decode_others(uint32_t code) const;
};

// A depth-stencil format describes its depth aspect as a transfer gives it; stencil is S8_UINT.
struct FormatInfo {
  std::string_view name;  // Empty for a format that the reference cannot judge.
  int bytes = 0;
  int channel_count = 0;
  std::array<Channel, 4> channels;
  std::array<uint32_t, 4> masks{};  // Of each channel's bits, from the lowest.
  bool has_depth = false;
  bool has_stencil = false;
  // Whether a render pass must hold it in exactly this format. Depth, and colour whose components
  // are not 8, 16 or 32 bits wide, may be held more precisely (renderpass-precision).
  bool held_exactly = false;

  bool is_integer() const { return channels[0].numeric == Numeric::uint; }
};

extern const std::array<FormatInfo, 256> kFormats;

inline const FormatInfo& info(Format format) { return kFormats[static_cast<size_t>(format)]; }
// Those that the reference can judge.
const std::vector<Format>& known_formats();

inline bool is_depth(Format format) { return info(format).has_depth; }
inline bool has_stencil(Format format) { return info(format).has_stencil; }
inline bool has_two_aspects(Format format) { return is_depth(format) && has_stencil(format); }
inline bool is_color(Format format) { return !is_depth(format) && !has_stencil(format); }
// A float cannot carry 24 bits of depth, so a shader would read back other codes than a transfer.
inline bool is_read_back_only_by_transfer(Format format) {
  return info(format).channels[0].bits == 24;
}

// The least and the most that a unit of constant depth bias may be, for a triangle that reaches
// this depth (primsrast-depth-bias-computation).
std::array<double, 2> resolvable_difference(Format format, double greatest_depth);

class Archive;
void transfer(Archive& archive, Format& format);

double srgb_to_linear(double encoded);
double linear_to_srgb(double linear);

}  // namespace tileproof
