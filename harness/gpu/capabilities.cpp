#include "gpu/capabilities.h"

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "gpu/render_path.h"

namespace tileproof::gpu {
namespace {

constexpr std::string_view kFaultLayer = "VK_LAYER_TILEPROOF_fault";

}  // namespace

Capabilities::Capabilities(VkPhysicalDevice device, bool profiling) : physical(device) {
  vkGetPhysicalDeviceProperties(physical, &properties);
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  queue_families = enumerate<VkQueueFamilyProperties>("", [&](uint32_t* count, auto* items) {
    vkGetPhysicalDeviceQueueFamilyProperties(physical, count, items);
    return VK_SUCCESS;
  });
  for (const auto& extension : enumerate<VkExtensionProperties>(
           "vkEnumerateDeviceExtensionProperties", [&](uint32_t* count, auto* items) {
             return vkEnumerateDeviceExtensionProperties(physical, nullptr, count, items);
           })) {
    extensions_.emplace(driver_text(extension.extensionName));
  }
  if (is_at_least(VK_API_VERSION_1_1)) query_features(profiling);
}

bool Capabilities::want(const char* extension, uint32_t core_since) {
  if (has(extension)) wanted_extensions.push_back(extension);
  return has(extension) || is_at_least(core_since);
}

void Capabilities::query_features(bool profiling) {
  VkPhysicalDeviceProperties2 more{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceVulkan14Properties core14{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_PROPERTIES};
  want("VK_KHR_portability_subset");
  render_pass2 = want("VK_KHR_create_renderpass2", VK_API_VERSION_1_2);
  load_store_none =
      want("VK_KHR_load_store_op_none", VK_API_VERSION_1_4) || want("VK_EXT_load_store_op_none");
  if (want("VK_KHR_driver_properties", VK_API_VERSION_1_2)) chain(more, driver);
  if (want("VK_KHR_depth_stencil_resolve", VK_API_VERSION_1_2)) chain(more, depth_resolve);
  if (is_at_least(VK_API_VERSION_1_4)) chain(more, core14);
  if (want("VK_KHR_shader_float16_int8", VK_API_VERSION_1_2)) chain(features, float16);
  if (want("VK_KHR_dynamic_rendering", VK_API_VERSION_1_3)) chain(features, dynamic);
  if (want("VK_KHR_dynamic_rendering_local_read", VK_API_VERSION_1_4)) chain(features, local_read);
  if (want("VK_EXT_rasterization_order_attachment_access") ||
      want("VK_ARM_rasterization_order_attachment_access")) {
    chain(features, raster_order);
  }
  if (want("VK_EXT_shader_tile_image")) chain(features, tile_image);
  if (want("VK_EXT_subpass_merge_feedback")) chain(features, merge_feedback);
  if (want("VK_EXT_multisampled_render_to_single_sampled")) chain(features, single_sampled);
  if (want("VK_EXT_device_fault")) chain(features, fault);
  if (profiling && want("VK_KHR_performance_query")) chain(features, counters);
  if (profiling && want("VK_QCOM_tile_properties")) chain(features, tiles);
  vkGetPhysicalDeviceProperties2(physical, &more);
  vkGetPhysicalDeviceFeatures2(physical, &features);

  // Robust access and the like would put the driver on routes that no engine ships.
  features.features = {.independentBlend = features.features.independentBlend,
                       .sampleRateShading = features.features.sampleRateShading};
  fault.deviceFaultVendorBinary = VK_FALSE;
  const bool by_extension = has("VK_KHR_dynamic_rendering_local_read");
  local_read_depth = by_extension || core14.dynamicRenderingLocalReadDepthStencilAttachments;
  local_read_multisampled = by_extension || core14.dynamicRenderingLocalReadMultisampledAttachments;
}

VkFormatFeatureFlags Capabilities::format_features(Format format) const {
  VkFormatProperties result{};
  vkGetPhysicalDeviceFormatProperties(physical, vulkan_format(format), &result);
  return result.optimalTilingFeatures;
}

VkSampleCountFlags Capabilities::sample_counts(Format format, VkImageUsageFlags usage,
                                               VkImageCreateFlags flags) const {
  VkImageFormatProperties result{};
  const VkResult status =
      vkGetPhysicalDeviceImageFormatProperties(physical, vulkan_format(format), VK_IMAGE_TYPE_2D,
                                               VK_IMAGE_TILING_OPTIMAL, usage, flags, &result);
  if (status == VK_ERROR_FORMAT_NOT_SUPPORTED) return 0;
  check(status, "vkGetPhysicalDeviceImageFormatProperties");
  return result.sampleCounts;
}

DeviceInfo Capabilities::describe(int index) const {
  static constexpr std::array kTypes{"other", "integrated", "discrete", "virtual", "cpu"};
  const uint32_t api = properties.apiVersion;
  const auto type = static_cast<size_t>(properties.deviceType);
  DeviceInfo info{.index = index,
                  .name = std::string(driver_text(properties.deviceName)),
                  .type = kTypes[type < kTypes.size() ? type : 0],
                  .vendor_id = properties.vendorID,
                  .device_id = properties.deviceID,
                  .driver_id = static_cast<uint32_t>(driver.driverID),
                  .driver_name = std::string(driver_text(driver.driverName)),
                  .driver_info = std::string(driver_text(driver.driverInfo)),
                  .driver_version = properties.driverVersion,
                  .api_version = text("{}.{}.{}", VK_API_VERSION_MAJOR(api),
                                      VK_API_VERSION_MINOR(api), VK_API_VERSION_PATCH(api)),
                  .extensions = {extensions_.begin(), extensions_.end()}};
  // Deprecated, but still the loader's only account of the layers that are active.
  for (const auto& layer : enumerate<VkLayerProperties>(
           "vkEnumerateDeviceLayerProperties", [&](uint32_t* count, auto* items) {
             return vkEnumerateDeviceLayerProperties(physical, count, items);
           })) {
    info.layers.emplace_back(driver_text(layer.layerName));
  }
  const char* faults = std::getenv("TILEPROOF_FAULT");
  if (faults && std::ranges::count(info.layers, kFaultLayer)) info.simulation = faults;
  for (size_t path = 0; path < kPathNames.size(); ++path) {
    if (render_path(static_cast<Path>(path)).missing_from(*this).empty()) {
      info.paths.emplace_back(kPathNames[path]);
    }
  }

  bool has_lazy_memory = false;
  for (uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
    has_lazy_memory |=
        memory.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT;
  }
  info.features = {
      {"independentBlend", features.features.independentBlend},
      {"sampleRateShading", features.features.sampleRateShading},
      {"shaderFloat16", float16.shaderFloat16},
      {"subpassMergeFeedback", merge_feedback.subpassMergeFeedback},
      {"multisampledRenderToSingleSampled", single_sampled.multisampledRenderToSingleSampled},
      {"deviceFault", fault.deviceFault},
      {"loadStoreOpNone", load_store_none},
      {"lazilyAllocatedMemory", has_lazy_memory},
      {"standardSampleLocations", limits().standardSampleLocations},
      {"timestampComputeAndGraphics", limits().timestampComputeAndGraphics}};
  info.limits = {
      {"maxColorAttachments", limits().maxColorAttachments},
      {"maxFragmentOutputAttachments", limits().maxFragmentOutputAttachments},
      {"maxPerStageDescriptorInputAttachments", limits().maxPerStageDescriptorInputAttachments},
      {"framebufferColorSampleCounts", limits().framebufferColorSampleCounts},
      {"subPixelPrecisionBits", limits().subPixelPrecisionBits},
      {"timestampPeriod", limits().timestampPeriod}};
  return info;
}

}  // namespace tileproof::gpu
