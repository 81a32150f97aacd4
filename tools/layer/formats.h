#pragma once

#include <vulkan/vulkan_core.h>

namespace tileproof::layer {

enum class Numeric { unorm, snorm, srgb, integer, floating, depth_stencil };

struct Format {
  Numeric numeric = Numeric::floating;
  int bits[4] = {};     // R, G, B, A; or depth, stencil. All 0 for a compressed or unknown format.
  bool scaled = false;  // Integers that are read as floats.

  int total_bits() const { return bits[0] + bits[1] + bits[2] + bits[3]; }
  bool is(Numeric kind, int red_bits) const { return numeric == kind && bits[0] == red_bits; }
};

Format describe(VkFormat format);
VkImageAspectFlags aspects_of(VkFormat format);
inline bool is_colour(VkFormat format) { return aspects_of(format) == VK_IMAGE_ASPECT_COLOR_BIT; }
inline bool has_depth(VkFormat format) { return aspects_of(format) & VK_IMAGE_ASPECT_DEPTH_BIT; }
inline bool has_stencil(VkFormat format) {
  return aspects_of(format) & VK_IMAGE_ASPECT_STENCIL_BIT;
}

}  // namespace tileproof::layer
