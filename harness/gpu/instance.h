#pragma once

#include "gpu/vulkan.h"

namespace tileproof::gpu {

class Instance {
 public:
  // Throws CannotRun where there is no loader, no device, or no validation layer to turn on.
  explicit Instance(bool validate);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  const InstanceTable& table() const { return vk_; }
  const std::vector<VkPhysicalDevice>& devices() const { return devices_; }
  bool has_debug_utils() const { return has_debug_utils_; }

 private:
  struct Owned {
    const InstanceTable& vk;
    VkInstance instance = VK_NULL_HANDLE;
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    ~Owned();
  };

  bool offers(const char* layer, std::string_view extension) const;
  void open(bool validate);

  InstanceTable vk_;
  Owned owned_{vk_};
  std::vector<VkPhysicalDevice> devices_;
  bool has_debug_utils_ = false;
};

}  // namespace tileproof::gpu
