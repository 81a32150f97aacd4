#include "formats.h"

#include <registry/formats.h>

#include <string_view>

namespace tileproof::layer {
namespace {

using enum Numeric;

// The registry's numeric formats, by how a shader sees them.
constexpr Numeric UNORM = unorm, SNORM = snorm, SRGB = srgb, UINT = integer, SINT = integer,
                  USCALED = floating, SSCALED = floating, UFLOAT = floating, SFLOAT = floating;

struct Row {
  VkFormat format;
  Format as_colour;
  int depth_bits;
  int stencil_bits;
};

#define ROW(name, value, numeric, bytes, r_at, r, g_at, g, b_at, b, a_at, a, depth, stencil) \
  {VK_FORMAT_##name,                                                                         \
   {numeric, {r, g, b, a}, std::string_view(#numeric).ends_with("SCALED")},                  \
   depth,                                                                                    \
   stencil},
constexpr Row rows[] = {TILEPROOF_FORMATS(ROW)};
#undef ROW

}  // namespace

Format describe(VkFormat format) {
  for (const auto& [listed, as_colour, depth_bits, stencil_bits] : rows) {
    if (listed != format) continue;
    if (depth_bits || stencil_bits) return {depth_stencil, {depth_bits, stencil_bits}};
    return as_colour;
  }
  return {};
}

VkImageAspectFlags aspects_of(VkFormat format) {
  const Format described = describe(format);
  if (described.numeric != depth_stencil) return VK_IMAGE_ASPECT_COLOR_BIT;
  return (described.bits[0] ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
         (described.bits[1] ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

}  // namespace tileproof::layer
