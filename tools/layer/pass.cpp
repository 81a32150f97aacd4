#include "pass.h"

namespace tileproof::layer {

bool Layout::is_read_only(VkImageAspectFlags aspect) const {
  switch (of(aspect)) {
    case VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL: return true;
    case VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL:
      return aspect == VK_IMAGE_ASPECT_DEPTH_BIT;
    case VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL:
      return aspect == VK_IMAGE_ASPECT_STENCIL_BIT;
    default: return false;
  }
}

bool Subpass::uses(uint32_t attachment) const {
  return depth == attachment || contains(colours, attachment) || contains(inputs, attachment) ||
         contains(resolves, attachment);
}

uint32_t Pass::layers_used_of(uint32_t attachment) const {
  const uint32_t of_framebuffer = layers < 32 ? (1U << layers) - 1 : ~0U;
  uint32_t used = 0;
  for (const Subpass& subpass : subpasses) {
    if (subpass.uses(attachment)) used |= multiview() ? subpass.view_mask : of_framebuffer;
  }
  return used;
}

}  // namespace tileproof::layer
