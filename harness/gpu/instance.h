#pragma once

#include <vector>

#include "gpu/vulkan.h"

namespace tileproof::gpu {

class Instance {
 public:
  // Throws CannotRun where there is no loader, no device, or no validation layer to turn on.
  explicit Instance(bool validate);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  const std::vector<VkPhysicalDevice>& devices() const { return devices_; }

 private:
  struct Owned {
    VkInstance instance = VK_NULL_HANDLE;
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    ~Owned();
  };

  void open(bool validate);

  Owned owned_;
  std::vector<VkPhysicalDevice> devices_;
};

}  // namespace tileproof::gpu
