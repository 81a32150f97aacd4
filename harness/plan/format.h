#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

// X(name, numeric, bytes, then offset and width of red, green, blue and alpha). A depth-stencil
// format describes its depth aspect as a transfer gives it; stencil is S8_UINT.
#define TILEPROOF_FORMATS(X)                                          \
  X(R8_UNORM, unorm, 1, 0, 8)                                         \
  X(R8_UINT, uint, 1, 0, 8)                                           \
  X(R8G8_UNORM, unorm, 2, 0, 8, 8, 8)                                 \
  X(R8G8_SNORM, snorm, 2, 0, 8, 8, 8)                                 \
  X(R8G8_UINT, uint, 2, 0, 8, 8, 8)                                   \
  X(R8G8B8A8_UNORM, unorm, 4, 0, 8, 8, 8, 16, 8, 24, 8)               \
  X(R8G8B8A8_SNORM, snorm, 4, 0, 8, 8, 8, 16, 8, 24, 8)               \
  X(R8G8B8A8_SRGB, srgb, 4, 0, 8, 8, 8, 16, 8, 24, 8)                 \
  X(R8G8B8A8_UINT, uint, 4, 0, 8, 8, 8, 16, 8, 24, 8)                 \
  X(B8G8R8A8_UNORM, unorm, 4, 16, 8, 8, 8, 0, 8, 24, 8)               \
  X(B8G8R8A8_SRGB, srgb, 4, 16, 8, 8, 8, 0, 8, 24, 8)                 \
  X(R5G6B5_UNORM_PACK16, unorm, 2, 11, 5, 5, 6, 0, 5)                 \
  X(A1R5G5B5_UNORM_PACK16, unorm, 2, 10, 5, 5, 5, 0, 5, 15, 1)        \
  X(R5G5B5A1_UNORM_PACK16, unorm, 2, 11, 5, 6, 5, 1, 5, 0, 1)         \
  X(R4G4B4A4_UNORM_PACK16, unorm, 2, 12, 4, 8, 4, 4, 4, 0, 4)         \
  X(A2B10G10R10_UNORM_PACK32, unorm, 4, 0, 10, 10, 10, 20, 10, 30, 2) \
  X(A2B10G10R10_UINT_PACK32, uint, 4, 0, 10, 10, 10, 20, 10, 30, 2)   \
  X(B10G11R11_UFLOAT_PACK32, ufloat, 4, 0, 11, 11, 11, 22, 10)        \
  X(R16_UNORM, unorm, 2, 0, 16)                                       \
  X(R16_UINT, uint, 2, 0, 16)                                         \
  X(R16_SFLOAT, sfloat, 2, 0, 16)                                     \
  X(R16G16_UNORM, unorm, 4, 0, 16, 16, 16)                            \
  X(R16G16_SNORM, snorm, 4, 0, 16, 16, 16)                            \
  X(R16G16_UINT, uint, 4, 0, 16, 16, 16)                              \
  X(R16G16_SFLOAT, sfloat, 4, 0, 16, 16, 16)                          \
  X(R16G16B16A16_UNORM, unorm, 8, 0, 16, 16, 16, 32, 16, 48, 16)      \
  X(R16G16B16A16_SNORM, snorm, 8, 0, 16, 16, 16, 32, 16, 48, 16)      \
  X(R16G16B16A16_UINT, uint, 8, 0, 16, 16, 16, 32, 16, 48, 16)        \
  X(R16G16B16A16_SFLOAT, sfloat, 8, 0, 16, 16, 16, 32, 16, 48, 16)    \
  X(R32_UINT, uint, 4, 0, 32)                                         \
  X(R32_SFLOAT, sfloat, 4, 0, 32)                                     \
  X(R32G32_UINT, uint, 8, 0, 32, 32, 32)                              \
  X(R32G32_SFLOAT, sfloat, 8, 0, 32, 32, 32)                          \
  X(R32G32B32A32_UINT, uint, 16, 0, 32, 32, 32, 64, 32, 96, 32)       \
  X(R32G32B32A32_SFLOAT, sfloat, 16, 0, 32, 32, 32, 64, 32, 96, 32)   \
  X(D16_UNORM, unorm, 2, 0, 16)                                       \
  X(X8_D24_UNORM_PACK32, unorm, 4, 0, 24)                             \
  X(D32_SFLOAT, sfloat, 4, 0, 32)                                     \
  X(D24_UNORM_S8_UINT, unorm, 4, 0, 24)                               \
  X(D32_SFLOAT_S8_UINT, sfloat, 4, 0, 32)                             \
  X(S8_UINT, uint, 1, 0, 8)

namespace tileproof {

enum class Format : uint8_t {
#define TILEPROOF_ENUMERATOR(name, ...) name,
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

  double decode(uint32_t code) const;
  uint32_t encode(double value, Rounding rounding = Rounding::nearest) const;
  // Orders codes as their values are ordered. NaN lies beyond the infinities.
  int64_t rank(uint32_t code) const;
  // The distance between neighbouring codes near a value.
  double step(double value) const;
  bool is_float() const { return numeric == Numeric::sfloat || numeric == Numeric::ufloat; }
};

struct FormatInfo {
  std::string_view name;
  int bytes = 0;
  int channel_count = 0;
  std::array<Channel, 4> channels;
  // Whether a render pass must hold it in exactly this format. Depth, and colour whose components
  // are not 8, 16 or 32 bits wide, may be held more precisely (renderpass-precision).
  bool held_exactly = false;

  bool is_integer() const { return channels[0].numeric == Numeric::uint; }
};

extern const std::array<FormatInfo, static_cast<size_t>(Format::S8_UINT) + 1> kFormats;
inline const FormatInfo& info(Format format) { return kFormats[static_cast<size_t>(format)]; }

std::optional<Format> format_named(std::string_view name);

constexpr bool is_depth(Format format) {
  return format >= Format::D16_UNORM && format != Format::S8_UINT;
}
constexpr bool is_color(Format format) { return format < Format::D16_UNORM; }
constexpr bool has_stencil(Format format) { return format >= Format::D24_UNORM_S8_UINT; }

double srgb_to_linear(double encoded);
double linear_to_srgb(double linear);

}  // namespace tileproof
