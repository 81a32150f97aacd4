// The layer's contract with the Vulkan loader: instances, devices and command look-up.
#include <registry/providers.h>
#include <vulkan/vk_layer.h>

#include <cstdio>
#include <cstring>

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

struct Alias {
  const char* core_name;
  const char* name;
};

#define ALIAS(core_name, name) {"vk" #core_name, "vk" #name},
constexpr Alias aliases[] = {TILEPROOF_INSTANCE_ALIASES(ALIAS) TILEPROOF_DEVICE_ALIASES(ALIAS)};
#undef ALIAS

const char* core_name_of(const char* name) {
  for (const Alias& alias : aliases) {
    if (std::strcmp(name, alias.name) == 0) return alias.core_name;
  }
  return name;
}

const Intercept* find_intercept(const char* any_name) {
  const char* name = core_name_of(any_name);
  for (const Intercept& intercept : all_intercepts()) {
    if (std::strcmp(name, intercept.name) == 0) return &intercept;
  }
  return nullptr;
}

template <class Lookup, class Handle>
PFN_vkVoidFunction load(Lookup lookup, Handle handle, const char* core_name) {
  PFN_vkVoidFunction function = lookup(handle, core_name);
  for (const Alias& alias : aliases) {
    if (function) break;
    if (std::strcmp(core_name, alias.core_name) == 0) function = lookup(handle, alias.name);
  }
  return function;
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

bool separates_layouts(const void* chain) {
  const auto* core = find_in_chain<VkPhysicalDeviceVulkan12Features>(
      chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  const auto* own = find_in_chain<VkPhysicalDeviceSeparateDepthStencilLayoutsFeatures>(
      chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SEPARATE_DEPTH_STENCIL_LAYOUTS_FEATURES);
  return (core && core->separateDepthStencilLayouts) || (own && own->separateDepthStencilLayouts);
}

PFN_vkVoidFunction intercept_or(PFN_vkVoidFunction next, const char* name) {
  const Intercept* intercept = find_intercept(name);
  return intercept ? intercept->function : next;
}

void load_commands(Device& device) {
  PFN_vkVoidFunction next = nullptr;
#define LOAD(name)                                                  \
  next = load(device.GetDeviceProcAddr, device.handle, "vk" #name); \
  device.name = reinterpret_cast<PFN_vk##name>(next);               \
  device.followed.name = reinterpret_cast<PFN_vk##name>(intercept_or(next, "vk" #name));
  TILEPROOF_DEVICE_COMMANDS(LOAD)
#undef LOAD
}

VkResult create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* out) {
  const auto* link =
      next_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  const Offer offer = offer_of(physical_device);
  const Offer driver = drivers_offer(physical_device);
  // Simulated types are all backed by host memory, where a discrete GPU cannot keep its images.
  if (!offer.memory_types.empty() &&
      driver.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) {
    std::fputs("tileproof fault layer: it cannot simulate memory types on a discrete GPU\n",
               stderr);
    return VK_ERROR_INITIALIZATION_FAILED;
  }

  DeviceRequest request{*info};
  for (uint32_t i = 0; i < info->enabledExtensionCount; ++i) {
    const char* extension = info->ppEnabledExtensionNames[i];
    if (!offer.has(extension)) return VK_ERROR_EXTENSION_NOT_PRESENT;
    if (driver.has(extension)) request.extensions.push_back(extension);
  }
  if (asks_for_hidden_features(*info, offer)) return VK_ERROR_FEATURE_NOT_PRESENT;
  unlink_simulated_features(request, driver);

  VkPhysicalDeviceFeatures own_features{};
  if (info->pEnabledFeatures) own_features = *info->pEnabledFeatures;
  auto* chained = find_in_chain<VkPhysicalDeviceFeatures2>(
      info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  if (!chained) request.info.pEnabledFeatures = &own_features;
  VkPhysicalDeviceFeatures& features = chained ? chained->features : own_features;
  if (!offers_all(offer.features, features)) return VK_ERROR_FEATURE_NOT_PRESENT;
  if (wanted(&Hooks::own_descriptors)) request.edit.enable(features.fragmentStoresAndAtomics);
  if (wanted(&Hooks::reads_astray)) request.edit.enable(features.robustBufferAccess);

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
                                      .host_memory_type = host_memory_type(physical_device),
                                      .separate_layouts = separates_layouts(info->pNext)};
  load_commands(device);
  if (wanted(&Hooks::own_descriptors)) device.own_set_layout = create_own_set_layout(device);
  return VK_SUCCESS;
}

void destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (!handle) return;
  const Device& device = device_of(handle);
  device.DestroyDescriptorSetLayout(handle, device.own_set_layout, nullptr);
  device.DestroyDevice(handle, allocator);
}

struct ProvidedCommand {
  const char* name;
  Provider provider;
};

#define COMMAND(name, version, extension) {"vk" #name, {version, extension}},
constexpr ProvidedCommand provided_commands[] = {TILEPROOF_COMMAND_PROVIDERS(COMMAND)};
#undef COMMAND

// A lesser device has no entry point for what it hides.
bool hidden(const Offer& offer, const char* name) {
  bool known = false;
  for (const ProvidedCommand& command : provided_commands) {
    if (std::strcmp(name, command.name) != 0) continue;
    if (offer.has(command.provider)) return false;
    known = true;
  }
  return known;
}

PFN_vkVoidFunction get_device_proc_addr(VkDevice handle, const char* name) {
  const Device& device = device_of(handle);
  if (hidden(device.offer, name)) return nullptr;
  const PFN_vkVoidFunction next = device.GetDeviceProcAddr(handle, name);
  if (next && inlines_secondaries()) {
    if (const auto deferring = deferring_command(core_name_of(name))) return deferring;
  }
  const Intercept* intercept = find_intercept(name);
  if (!intercept) return next;
  if (intercept->origin == Origin::simulated) return next ? next : intercept->function;
  return next ? intercept->function : nullptr;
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
