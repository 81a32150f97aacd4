#include "gpu/vulkan.h"

#include "base/errors.h"
#include "base/shortage.h"
#include "base/text.h"

namespace tileproof::gpu {
namespace {

std::string result_name(VkResult result) {
#define TILEPROOF_NAME(enumerator) \
  if (result == (enumerator)) return #enumerator;
  TILEPROOF_RESULTS(TILEPROOF_NAME)
#undef TILEPROOF_NAME
  return text("VkResult {}", static_cast<int>(result));
}

}  // namespace

void check(VkResult result, std::string_view call) {
  if (result == VK_SUCCESS || result == VK_INCOMPLETE) return;
  if (result == VK_ERROR_DEVICE_LOST) throw DeviceLost(result_name(result), std::string(call));
  // Drivers give these results for much else, such as a shader that would not compile.
  const bool lacks_memory =
      (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY) &&
      (call == "vkAllocateMemory" || memory_is_scarce());
  throw DriverError(text("{} returned {}", call, result_name(result)), std::string(call),
                    lacks_memory);
}

VkImageAspectFlags aspects_of(Format format) {
  if (is_color(format)) return VK_IMAGE_ASPECT_COLOR_BIT;
  return (is_depth(format) ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
         (has_stencil(format) ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

}  // namespace tileproof::gpu
