#include "gpu/vulkan.h"

#include "base/errors.h"
#include "base/text.h"

namespace tileproof::gpu {
namespace {

std::string result_name(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "VK_ERROR_OUT_OF_HOST_MEMORY";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "VK_ERROR_OUT_OF_DEVICE_MEMORY";
    case VK_ERROR_INITIALIZATION_FAILED: return "VK_ERROR_INITIALIZATION_FAILED";
    case VK_ERROR_DEVICE_LOST: return "VK_ERROR_DEVICE_LOST";
    case VK_ERROR_LAYER_NOT_PRESENT: return "VK_ERROR_LAYER_NOT_PRESENT";
    case VK_ERROR_EXTENSION_NOT_PRESENT: return "VK_ERROR_EXTENSION_NOT_PRESENT";
    case VK_ERROR_FEATURE_NOT_PRESENT: return "VK_ERROR_FEATURE_NOT_PRESENT";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "VK_ERROR_INCOMPATIBLE_DRIVER";
    case VK_ERROR_UNKNOWN: return "VK_ERROR_UNKNOWN";
    default: return text("VkResult {}", static_cast<int>(result));
  }
}

}  // namespace

void check(VkResult result, std::string_view call) {
  if (result == VK_SUCCESS || result == VK_INCOMPLETE) return;
  const std::string message = text("{} returned {}", call, result_name(result));
  if (result == VK_ERROR_DEVICE_LOST) throw DeviceLost(message);
  throw DriverError(message);
}

VkFormat vulkan_format(Format format) {
#define TILEPROOF_VULKAN_FORMAT(name, ...) VK_FORMAT_##name,
  static constexpr VkFormat kVulkanFormats[]{TILEPROOF_FORMATS(TILEPROOF_VULKAN_FORMAT)};
  return kVulkanFormats[static_cast<size_t>(format)];
}

VkImageAspectFlags aspects_of(Format format) {
  if (is_color(format)) return VK_IMAGE_ASPECT_COLOR_BIT;
  return (is_depth(format) ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
         (has_stencil(format) ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

}  // namespace tileproof::gpu
