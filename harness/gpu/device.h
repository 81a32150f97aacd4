#pragma once

#include <string>

#include "gpu/capabilities.h"

namespace tileproof::gpu {

// A logical device with one queue, for graphics and compute.
class Device {
 public:
  // With a scribe the driver makes no device, and the scribe gets all the calls.
  Device(const Instance& instance, VkPhysicalDevice physical, bool profiling = false,
         Scribe* own_scribe = nullptr);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  operator VkDevice() const { return device_; }
  // VK_EXT_device_fault's account of a lost device, or nothing.
  std::string describe_fault() const;

  // Names and labels are for validation messages and capture tools.
  bool takes_names() const { return takes_names_; }
  template <class T>
  void name(VkObjectType type, const Handle<T>& object, const std::string& words) const {
    name_handle(type, reinterpret_cast<uint64_t>(static_cast<T>(object)), words);
  }

  Scribe* const scribe;
  const Capabilities& capabilities = capabilities_;
  const DeviceTable& vk = table_;
  uint32_t queue_family() const { return queue_family_; }
  VkQueue queue() const { return queue_; }

 private:
  void open(const Instance& instance);
  void load_table();
  void name_handle(VkObjectType type, uint64_t handle, const std::string& words) const;

  Capabilities capabilities_;
  DeviceTable table_;
  VkDevice device_ = VK_NULL_HANDLE;
  uint32_t queue_family_ = 0;
  VkQueue queue_ = VK_NULL_HANDLE;
  bool takes_names_ = false;
};

}  // namespace tileproof::gpu
