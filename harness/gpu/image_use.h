#pragma once

#include "gpu/vulkan.h"
#include "plan/plan.h"
#include "plan/ways.h"

namespace tileproof::gpu {

struct ImageUse {
  VkImageUsageFlags usage = 0;
  VkImageCreateFlags flags = 0;
  Format format{};                     // Its own, which need not be its views'.
  std::vector<VkFormat> view_formats;  // Empty if the driver is not told.

  bool has(VkImageUsageFlags wanted) const { return (usage & wanted) == wanted; }
  bool is_transient() const { return has(VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT); }
};

// What one of a plan's images is made for, on a path that reads in this way.
ImageUse use_of(const Plan& plan, int image, Read read, const Ways& ways);

// Whether the first thing that happens to a plane is that a pass replaces all of it. No judge then
// sees its poison on a healthy device.
bool is_replaced_at_once(const Plan& plan, int plane);

}  // namespace tileproof::gpu
