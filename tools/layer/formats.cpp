#include "formats.h"

namespace tileproof::layer {
namespace {

using enum Numeric;

// Vulkan numbers the numeric variants of one bit layout consecutively, in one of these orders.
constexpr Numeric narrow[] = {unorm, snorm, floating, floating, integer, integer, srgb};
constexpr Numeric medium[] = {unorm, snorm, floating, floating, integer, integer, floating};
constexpr Numeric wide[] = {integer, integer, floating};
constexpr Numeric only_float[] = {floating};
constexpr Numeric only_depth[] = {depth_stencil};

struct Family {
  VkFormat first;
  int count;
  const Numeric* variants;
  int bits[4];
};

constexpr Family families[] = {
    {VK_FORMAT_R4G4B4A4_UNORM_PACK16, 1, narrow, {4, 4, 4, 4}},
    {VK_FORMAT_B4G4R4A4_UNORM_PACK16, 1, narrow, {4, 4, 4, 4}},
    {VK_FORMAT_R5G6B5_UNORM_PACK16, 1, narrow, {5, 6, 5}},
    {VK_FORMAT_B5G6R5_UNORM_PACK16, 1, narrow, {5, 6, 5}},
    {VK_FORMAT_R5G5B5A1_UNORM_PACK16, 1, narrow, {5, 5, 5, 1}},
    {VK_FORMAT_B5G5R5A1_UNORM_PACK16, 1, narrow, {5, 5, 5, 1}},
    {VK_FORMAT_A1R5G5B5_UNORM_PACK16, 1, narrow, {5, 5, 5, 1}},
    {VK_FORMAT_R8_UNORM, 7, narrow, {8}},
    {VK_FORMAT_R8G8_UNORM, 7, narrow, {8, 8}},
    {VK_FORMAT_R8G8B8A8_UNORM, 7, narrow, {8, 8, 8, 8}},
    {VK_FORMAT_B8G8R8A8_UNORM, 7, narrow, {8, 8, 8, 8}},
    {VK_FORMAT_A8B8G8R8_UNORM_PACK32, 7, narrow, {8, 8, 8, 8}},
    {VK_FORMAT_A2R10G10B10_UNORM_PACK32, 6, narrow, {10, 10, 10, 2}},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, 6, narrow, {10, 10, 10, 2}},
    {VK_FORMAT_R16_UNORM, 7, medium, {16}},
    {VK_FORMAT_R16G16_UNORM, 7, medium, {16, 16}},
    {VK_FORMAT_R16G16B16A16_UNORM, 7, medium, {16, 16, 16, 16}},
    {VK_FORMAT_R32_UINT, 3, wide, {32}},
    {VK_FORMAT_R32G32_UINT, 3, wide, {32, 32}},
    {VK_FORMAT_R32G32B32A32_UINT, 3, wide, {32, 32, 32, 32}},
    {VK_FORMAT_B10G11R11_UFLOAT_PACK32, 1, only_float, {11, 11, 10}},
    {VK_FORMAT_D16_UNORM, 1, only_depth, {16}},
    {VK_FORMAT_X8_D24_UNORM_PACK32, 1, only_depth, {24}},
    {VK_FORMAT_D32_SFLOAT, 1, only_depth, {32}},
    {VK_FORMAT_S8_UINT, 1, only_depth, {0, 8}},
    {VK_FORMAT_D16_UNORM_S8_UINT, 1, only_depth, {16, 8}},
    {VK_FORMAT_D24_UNORM_S8_UINT, 1, only_depth, {24, 8}},
    {VK_FORMAT_D32_SFLOAT_S8_UINT, 1, only_depth, {32, 8}},
};

}  // namespace

Format describe(VkFormat format) {
  for (const auto& [first, count, variants, bits] : families) {
    if (format >= first && format < first + count) {
      return {variants[format - first], {bits[0], bits[1], bits[2], bits[3]}};
    }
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
