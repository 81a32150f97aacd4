#include "gpu/device.h"

#include "base/errors.h"
#include "base/text.h"
#include "gpu/validation.h"

namespace tileproof::gpu {

// A command that is core in one driver is an extension's in another. The extension's name goes
// last and wins: a driver gives it only if it was turned on.
void Device::load_table() {
  const auto find = [&](const char* name) {
    return capabilities.vk.GetDeviceProcAddr(device_, name);
  };
#define TILEPROOF_LOAD_AS(name, spelling) table_.name.load(find("vk" #spelling));
#define TILEPROOF_LOAD(name) TILEPROOF_LOAD_AS(name, name)
  TILEPROOF_DEVICE_COMMANDS(TILEPROOF_LOAD)
  TILEPROOF_DEVICE_ALIASES(TILEPROOF_LOAD_AS)
#undef TILEPROOF_LOAD
#undef TILEPROOF_LOAD_AS
}

Device::Device(const Instance& instance, VkPhysicalDevice physical, bool profiling,
               Scribe* own_scribe)
    : scribe(own_scribe), capabilities_(instance.table(), physical, profiling) {
  const std::string_view name = driver_text(capabilities.properties.deviceName);
  if (!capabilities.is_at_least(VK_API_VERSION_1_1)) {
    throw CannotRun(text("{} offers Vulkan 1.0, and 1.1 is needed", name));
  }
  constexpr VkQueueFlags kNeeded = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  const auto& families = capabilities.queue_families;
  while (queue_family_ < families.size() &&
         (families[queue_family_].queueFlags & kNeeded) != kNeeded) {
    ++queue_family_;
  }
  if (queue_family_ == families.size()) throw CannotRun(text("{} has no graphics queue", name));
  if (!scribe) {
    open(instance);
    return;
  }
  scribe->withhold_from(capabilities_);
#define TILEPROOF_HAND_OVER(command) table_.command.hand_to(*scribe);
  TILEPROOF_DEVICE_COMMANDS(TILEPROOF_HAND_OVER)
#undef TILEPROOF_HAND_OVER
  takes_names_ = true;
}

void Device::open(const Instance& instance) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue_info{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = queue_family_,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &capabilities.features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue_info,
                                .enabledExtensionCount = count_of(capabilities.wanted_extensions),
                                .ppEnabledExtensionNames = capabilities.wanted_extensions.data()};
  {
    // A loader takes an instance's command that is newer than itself for a device's.
    const KnownFalseAlarm alarm(true, {"WARNING-vkGetDeviceProcAddr-device"});
    capabilities.vk.CreateDevice(capabilities.physical, &info, nullptr, &device_);
  }
  load_table();
  vk.GetDeviceQueue(device_, queue_family_, 0, &queue_);
  takes_names_ =
      instance.has_debug_utils() && vk.SetDebugUtilsObjectNameEXT && vk.CmdBeginDebugUtilsLabelEXT;
}

Device::~Device() { vk.DestroyDevice.unchecked(device_, nullptr); }

void Device::name_handle(VkObjectType type, uint64_t handle, const std::string& words) const {
  if (!takes_names_) return;
  const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                           nullptr, type, handle, words.c_str()};
  vk.SetDebugUtilsObjectNameEXT(device_, &info);
}

std::string Device::describe_fault() const {
  if (!capabilities.fault.deviceFault) return "";
  const auto& query = vk.GetDeviceFaultInfoEXT;
  VkDeviceFaultCountsEXT counts{VK_STRUCTURE_TYPE_DEVICE_FAULT_COUNTS_EXT};
  if (!query || query.unchecked(device_, &counts, nullptr) < VK_SUCCESS) return "";
  std::vector<VkDeviceFaultAddressInfoEXT> addresses(counts.addressInfoCount);
  std::vector<VkDeviceFaultVendorInfoEXT> vendor_notes(counts.vendorInfoCount);
  counts.vendorBinarySize = 0;
  VkDeviceFaultInfoEXT fault{.sType = VK_STRUCTURE_TYPE_DEVICE_FAULT_INFO_EXT,
                             .pAddressInfos = addresses.data(),
                             .pVendorInfos = vendor_notes.data()};
  if (query.unchecked(device_, &counts, &fault) < VK_SUCCESS) return "";

  static constexpr std::array kKinds{"fault",
                                     "invalid read",
                                     "invalid write",
                                     "invalid execute",
                                     "instruction pointer",
                                     "invalid instruction pointer",
                                     "faulting instruction"};
  std::string account(driver_text(fault.description));
  for (const auto& address : addresses) {
    const auto kind = static_cast<size_t>(address.addressType);
    account +=
        text("; {} at {:#x}", kKinds[kind < kKinds.size() ? kind : 0], address.reportedAddress);
  }
  for (const auto& note : vendor_notes) {
    account += text("; {} (code {:#x}, data {:#x})", driver_text(note.description),
                    note.vendorFaultCode, note.vendorFaultData);
  }
  return account;
}

}  // namespace tileproof::gpu
