#pragma once

#include <memory>

#include "gpu/capabilities.h"

namespace tileproof::gpu {

// A logical device with one queue, for graphics and compute.
class Device {
 public:
  explicit Device(VkPhysicalDevice physical, bool profiling = false);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  operator VkDevice() const { return device_; }
  // VK_EXT_device_fault's account of a lost device, or nothing.
  std::string describe_fault() const;

  const Capabilities capabilities;
  uint32_t queue_family = 0;
  VkQueue queue = VK_NULL_HANDLE;

  // Commands that are core in one driver and an extension's in another.
  PFN_vkCreateRenderPass2 create_render_pass2 = nullptr;
  PFN_vkCmdBeginRendering begin_rendering = nullptr;
  PFN_vkCmdEndRendering end_rendering = nullptr;
  PFN_vkCmdSetRenderingAttachmentLocations set_locations = nullptr;
  PFN_vkCmdSetRenderingInputAttachmentIndices set_input_indices = nullptr;

 private:
  template <class Function>
  void load(Function& function, const std::string& name);

  VkDevice device_ = VK_NULL_HANDLE;
};

}  // namespace tileproof::gpu
