#pragma once

#include "gpu/layers.h"
#include "gpu/loader_log.h"
#include "gpu/vulkan.h"

namespace tileproof::gpu {

class Instance {
 public:
  // Throws CannotRun where there is no loader, no device, or no layer that the user asked for.
  explicit Instance(bool validate);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  const InstanceTable& table() const { return vk_; }
  const std::vector<VkPhysicalDevice>& devices() const { return devices_; }
  const Layers& layers() const { return layers_; }
  std::vector<std::string> driver_failures() const { return log_.driver_failures(); }
  bool has_debug_utils() const { return has_debug_utils_; }

 private:
  struct Owned {
    const InstanceTable& vk;
    VkInstance instance = VK_NULL_HANDLE;
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    void destroy_messenger();
    ~Owned();
  };

  std::vector<VkExtensionProperties> extensions_of(const char* layer) const;
  void create(bool validate);
  void find_devices();
  [[noreturn]] void throw_no_device() const;

  InstanceTable vk_;
  LoaderLog log_;
  Owned owned_{vk_};
  std::vector<VkPhysicalDevice> devices_;
  Layers layers_;
  bool has_debug_utils_ = false;
};

}  // namespace tileproof::gpu
