// The layer's contract with the Vulkan loader: instances, devices and command look-up.
#include <vulkan/vk_layer.h>

#include <cstdio>
#include <cstring>
#include <string_view>

#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

Registry<Instance> instances;
Registry<Device> devices;

std::vector<Intercept>& all_intercepts() {
  static std::vector<Intercept> intercepts;
  return intercepts;
}

// A dispatchable handle starts with the loader's table, which an object shares with its children.
const void* dispatch_key(const void* handle) { return *static_cast<const void* const*>(handle); }

const Intercept* find_intercept(std::string_view name) {
  if (name.ends_with("KHR") || name.ends_with("EXT")) name.remove_suffix(3);
  for (const Intercept& intercept : all_intercepts()) {
    if (name == intercept.name) return &intercept;
  }
  return nullptr;
}

template <class Lookup, class Handle>
PFN_vkVoidFunction load(Lookup lookup, Handle handle, const char* core_name) {
  for (const char* suffix : {"", "KHR", "EXT"}) {
    char name[VK_MAX_EXTENSION_NAME_SIZE];
    std::snprintf(name, sizeof name, "%s%s", core_name, suffix);
    if (const PFN_vkVoidFunction function = lookup(handle, name)) return function;
  }
  return nullptr;
}

// Takes this layer's link off the loader's list, and returns it.
template <class LoaderInfo>
auto next_link(const void* chain, VkStructureType type) {
  auto* info = find_in_chain<LoaderInfo>(chain, type);
  while (info->function != VK_LAYER_LINK_INFO) info = find_in_chain<LoaderInfo>(info->pNext, type);
  auto* link = info->u.pLayerInfo;
  info->u.pLayerInfo = link->pNext;
  return link;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* out) {
  if (!choose_faults()) return VK_ERROR_INITIALIZATION_FAILED;
  const auto lookup = next_link<VkLayerInstanceCreateInfo>(
                          info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                          ->pfnNextGetInstanceProcAddr;
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(lookup(nullptr, "vkCreateInstance"));
  if (const VkResult result = create(info, allocator, out)) return result;
  Instance& instance = instance_of(*out) = {.GetInstanceProcAddr = lookup, .handle = *out};
#define LOAD(name) instance.name = reinterpret_cast<PFN_vk##name>(load(lookup, *out, "vk" #name));
  TILEPROOF_INSTANCE_COMMANDS(LOAD)
#undef LOAD
  return VK_SUCCESS;
}

bool offers_all(const VkPhysicalDeviceFeatures& offered, const VkPhysicalDeviceFeatures& asked) {
  constexpr size_t count = sizeof offered / sizeof(VkBool32);
  VkBool32 have[count];
  VkBool32 want[count];
  std::memcpy(have, &offered, sizeof have);
  std::memcpy(want, &asked, sizeof want);
  for (size_t i = 0; i < count; ++i) {
    if (want[i] && !have[i]) return false;
  }
  return true;
}

VkResult create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* out) {
  const auto* link =
      next_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  const Offer offer = offer_of(physical_device);
  const Offer driver = drivers_offer(physical_device);

  DeviceRequest request{*info};
  for (uint32_t i = 0; i < info->enabledExtensionCount; ++i) {
    const char* extension = info->ppEnabledExtensionNames[i];
    if (!offer.has(extension)) return VK_ERROR_EXTENSION_NOT_PRESENT;
    if (driver.has(extension)) request.extensions.push_back(extension);
  }
  unlink_simulated_features(request, driver);

  VkPhysicalDeviceFeatures own_features{};
  if (info->pEnabledFeatures) own_features = *info->pEnabledFeatures;
  auto* chained = find_in_chain<VkPhysicalDeviceFeatures2>(
      info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  if (!chained) request.info.pEnabledFeatures = &own_features;
  VkPhysicalDeviceFeatures& features = chained ? chained->features : own_features;
  if (!offers_all(offer.features, features)) return VK_ERROR_FEATURE_NOT_PRESENT;
  if (wanted(&Hooks::own_descriptors)) request.edit.enable(features.fragmentStoresAndAtomics);

  fire(&Hooks::create_device, request);
  if (request.result) return request.result;
  request.info.enabledExtensionCount = request.extensions.size();
  request.info.ppEnabledExtensionNames = request.extensions.data();
  const auto lookup = link->pfnNextGetDeviceProcAddr;
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      link->pfnNextGetInstanceProcAddr(instance_of(physical_device).handle, "vkCreateDevice"));
  if (const VkResult result = create(physical_device, &request.info, allocator, out)) return result;

  Device& device = device_of(*out) = {.GetDeviceProcAddr = lookup,
                                      .handle = *out,
                                      .offer = offer,
                                      .host_memory_type = host_memory_type(physical_device)};
#define LOAD(name) device.name = reinterpret_cast<PFN_vk##name>(load(lookup, *out, "vk" #name));
  TILEPROOF_DEVICE_COMMANDS(LOAD)
#undef LOAD
  if (wanted(&Hooks::own_descriptors)) device.own_set_layout = create_own_set_layout(device);
  return VK_SUCCESS;
}

void destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (!handle) return;
  const Device& device = device_of(handle);
  device.DestroyDescriptorSetLayout(handle, device.own_set_layout, nullptr);
  device.DestroyDevice(handle, allocator);
}

// A lesser device has no entry point for what it hides.
bool hidden(const Offer& offer, std::string_view name) {
  struct Promoted {
    const char* part_of_name;
    const char* extension;
    uint32_t version;
  };
  constexpr Promoted promoted[] = {
      {"RenderPass2", "VK_KHR_create_renderpass2", VK_API_VERSION_1_2},
      {"Subpass2", "VK_KHR_create_renderpass2", VK_API_VERSION_1_2},
      {"vkResetQueryPool", "VK_EXT_host_query_reset", VK_API_VERSION_1_2},
      {"vkCmdBeginRendering", "VK_KHR_dynamic_rendering", VK_API_VERSION_1_3},
      {"vkCmdPipelineBarrier2", "VK_KHR_synchronization2", VK_API_VERSION_1_3},
      {"vkCmdSetRendering", "VK_KHR_dynamic_rendering_local_read", VK_API_VERSION_1_4},
  };
  const bool suffixed = name.ends_with("KHR") || name.ends_with("EXT");
  for (const auto& [part_of_name, extension, version] : promoted) {
    if (name.find(part_of_name) == name.npos) continue;
    return suffixed ? !offer.has(extension) : offer.properties.apiVersion < version;
  }
  return false;
}

PFN_vkVoidFunction get_device_proc_addr(VkDevice handle, const char* name) {
  const Device& device = device_of(handle);
  if (hidden(device.offer, name)) return nullptr;
  const PFN_vkVoidFunction next = device.GetDeviceProcAddr(handle, name);
  const Intercept* intercept = find_intercept(name);
  if (!intercept) return next;
  if (intercept->extension && !next) {
    return device.offer.has(intercept->extension) ? intercept->function : nullptr;
  }
  return next && !intercept->extension ? intercept->function : next;
}

PFN_vkVoidFunction get_instance_proc_addr(VkInstance handle, const char* name) {
  if (const Intercept* intercept = find_intercept(name)) return intercept->function;
  return handle ? instance_of(handle).GetInstanceProcAddr(handle, name) : nullptr;
}

const Intercepts intercepts{
    {"vkCreateInstance", create_instance},
    {"vkCreateDevice", create_device},
    {"vkDestroyDevice", destroy_device},
    {"vkGetDeviceProcAddr", get_device_proc_addr},
    {"vkGetInstanceProcAddr", get_instance_proc_addr},
};

}  // namespace

Intercepts::Intercepts(std::initializer_list<Intercept> added) {
  for (const Intercept& intercept : added) all_intercepts().push_back(intercept);
}

Instance& instance_of(const void* handle) { return instances[dispatch_key(handle)]; }

Device& device_of(const void* handle) { return devices[dispatch_key(handle)]; }

extern "C" __attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface) {
  interface->loaderLayerInterfaceVersion = 2;
  interface->pfnGetInstanceProcAddr = get_instance_proc_addr;
  interface->pfnGetDeviceProcAddr = get_device_proc_addr;
  interface->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}

}  // namespace tileproof::layer
