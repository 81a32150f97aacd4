#include "gpu/device.h"

#include "base/errors.h"
#include "base/text.h"

namespace tileproof::gpu {

template <class Function>
void Device::load(Function& function, const std::string& name) {
  PFN_vkVoidFunction found = vkGetDeviceProcAddr(device_, (name + "KHR").c_str());
  if (!found) found = vkGetDeviceProcAddr(device_, name.c_str());
  function = reinterpret_cast<Function>(found);
}

Device::Device(VkPhysicalDevice physical, bool profiling) : capabilities(physical, profiling) {
  const std::string_view name = driver_text(capabilities.properties.deviceName);
  if (!capabilities.is_at_least(VK_API_VERSION_1_1)) {
    throw CannotRun(text("{} offers Vulkan 1.0, and 1.1 is needed", name));
  }
  constexpr VkQueueFlags kNeeded = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  const auto& families = capabilities.queue_families;
  while (queue_family < families.size() &&
         (families[queue_family].queueFlags & kNeeded) != kNeeded) {
    ++queue_family;
  }
  if (queue_family == families.size()) throw CannotRun(text("{} has no graphics queue", name));

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue_info{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &capabilities.features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue_info,
                                .enabledExtensionCount = count_of(capabilities.wanted_extensions),
                                .ppEnabledExtensionNames = capabilities.wanted_extensions.data()};
  check(vkCreateDevice(physical, &info, nullptr, &device_), "vkCreateDevice");
  vkGetDeviceQueue(device_, queue_family, 0, &queue);
  load(create_render_pass2, "vkCreateRenderPass2");
  load(begin_rendering, "vkCmdBeginRendering");
  load(end_rendering, "vkCmdEndRendering");
  load(set_locations, "vkCmdSetRenderingAttachmentLocations");
  load(set_input_indices, "vkCmdSetRenderingInputAttachmentIndices");
}

Device::~Device() { vkDestroyDevice(device_, nullptr); }

std::string Device::describe_fault() const {
  if (!capabilities.fault.deviceFault) return "";
  const auto query = reinterpret_cast<PFN_vkGetDeviceFaultInfoEXT>(
      vkGetDeviceProcAddr(device_, "vkGetDeviceFaultInfoEXT"));
  VkDeviceFaultCountsEXT counts{VK_STRUCTURE_TYPE_DEVICE_FAULT_COUNTS_EXT};
  if (!query || query(device_, &counts, nullptr) < VK_SUCCESS) return "";
  std::vector<VkDeviceFaultAddressInfoEXT> addresses(counts.addressInfoCount);
  std::vector<VkDeviceFaultVendorInfoEXT> vendor_notes(counts.vendorInfoCount);
  counts.vendorBinarySize = 0;
  VkDeviceFaultInfoEXT fault{.sType = VK_STRUCTURE_TYPE_DEVICE_FAULT_INFO_EXT,
                             .pAddressInfos = addresses.data(),
                             .pVendorInfos = vendor_notes.data()};
  if (query(device_, &counts, &fault) < VK_SUCCESS) return "";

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
