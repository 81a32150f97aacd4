#include "gpu/capabilities.h"

#include "base/text.h"
#include "gpu/render_path.h"

namespace tileproof::gpu {

Capabilities::Capabilities(const InstanceTable& table, VkPhysicalDevice device, bool profiling)
    : vk(table), physical(device) {
  vk.GetPhysicalDeviceProperties(physical, &properties);
  vk.GetPhysicalDeviceMemoryProperties(physical, &memory);
  queue_families =
      enumerate<VkQueueFamilyProperties>(vk.GetPhysicalDeviceQueueFamilyProperties, physical);
  for (const auto& extension :
       enumerate<VkExtensionProperties>(vk.EnumerateDeviceExtensionProperties, physical, nullptr)) {
    extensions_.emplace(driver_text(extension.extensionName));
  }
  if (is_at_least(VK_API_VERSION_1_1)) query_features(profiling);
}

bool Capabilities::want(const char* extension, uint32_t core_since) {
  if (has(extension)) wanted_extensions.push_back(extension);
  return has(extension) || is_at_least(core_since);
}

void Capabilities::want_ways_of_recording() {
  copy_commands2 = want("VK_KHR_copy_commands2", VK_API_VERSION_1_3);
  format_lists = want("VK_KHR_image_format_list", VK_API_VERSION_1_2);
  // In core these two are members of structures that cannot stand beside the others.
  indirect_counts = want("VK_KHR_draw_indirect_count");
  push_descriptors = want("VK_KHR_push_descriptor");
  if (want("VK_KHR_imageless_framebuffer", VK_API_VERSION_1_2)) chain(features, imageless);
  if (want("VK_KHR_separate_depth_stencil_layouts", VK_API_VERSION_1_2))
    chain(features, separate_layouts);
  if (want("VK_KHR_synchronization2", VK_API_VERSION_1_3)) chain(features, sync2);
  if (want("VK_EXT_extended_dynamic_state")) chain(features, extended_state1);
  if (want("VK_EXT_extended_dynamic_state2")) chain(features, extended_state2);
  if (want("VK_EXT_extended_dynamic_state3")) chain(features, extended_state3);
  if (want("VK_EXT_vertex_input_dynamic_state")) chain(features, vertex_input);
  if (want("VK_KHR_maintenance5", VK_API_VERSION_1_4)) chain(features, maintenance5);
  if (want("VK_KHR_maintenance6", VK_API_VERSION_1_4)) chain(features, maintenance6);
}

void Capabilities::want_shader_features() {
  spirv_1_4 = want("VK_KHR_spirv_1_4", VK_API_VERSION_1_2);
  chain(features, storage16);
  if (want("VK_KHR_shader_float16_int8", VK_API_VERSION_1_2)) chain(features, float16);
  if (want("VK_EXT_shader_demote_to_helper_invocation", VK_API_VERSION_1_3))
    chain(features, demote);
  if (want("VK_KHR_shader_terminate_invocation", VK_API_VERSION_1_3)) chain(features, terminate);
  if (want("VK_KHR_shader_float_controls2", VK_API_VERSION_1_4)) chain(features, float_controls2);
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
  if (want("VK_KHR_shader_float_controls", VK_API_VERSION_1_2)) chain(more, float_controls);
  if (is_at_least(VK_API_VERSION_1_4)) chain(more, core14);
  if (want("VK_KHR_dynamic_rendering", VK_API_VERSION_1_3)) chain(features, dynamic);
  if (want("VK_KHR_dynamic_rendering_local_read", VK_API_VERSION_1_4)) chain(features, local_read);
  if (want("VK_EXT_rasterization_order_attachment_access") ||
      want("VK_ARM_rasterization_order_attachment_access")) {
    chain(features, raster_order);
  }
  if (want("VK_EXT_shader_tile_image")) chain(features, tile_image);
  if (want("VK_EXT_subpass_merge_feedback")) chain(features, merge_feedback);
  if (want("VK_EXT_multisampled_render_to_single_sampled")) chain(features, single_sampled);
  if (want("VK_EXT_frame_boundary")) chain(features, frame_boundary);
  if (want("VK_EXT_device_fault")) chain(features, fault);
  if (profiling && want("VK_KHR_performance_query")) chain(features, counters);
  if (profiling && want("VK_QCOM_tile_properties")) chain(features, tiles);
  chain(features, multiview);
  want_ways_of_recording();
  want_shader_features();
  vk.GetPhysicalDeviceProperties2(physical, &more);
  vk.GetPhysicalDeviceFeatures2(physical, &features);

  // Robust access and the like would put the driver on routes that no engine ships.
  const VkPhysicalDeviceFeatures core = features.features;
  features.features = {.independentBlend = core.independentBlend,
                       .sampleRateShading = core.sampleRateShading,
                       .multiDrawIndirect = core.multiDrawIndirect,
                       .drawIndirectFirstInstance = core.drawIndirectFirstInstance,
                       .depthClamp = core.depthClamp,
                       .depthBiasClamp = core.depthBiasClamp,
                       .depthBounds = core.depthBounds,
                       .wideLines = core.wideLines,
                       .largePoints = core.largePoints,
                       .occlusionQueryPrecise = core.occlusionQueryPrecise,
                       .vertexPipelineStoresAndAtomics = core.vertexPipelineStoresAndAtomics,
                       .fragmentStoresAndAtomics = core.fragmentStoresAndAtomics,
                       .shaderImageGatherExtended = core.shaderImageGatherExtended,
                       .shaderInt16 = core.shaderInt16};
  multiview.multiviewGeometryShader = multiview.multiviewTessellationShader = VK_FALSE;
  fault.deviceFaultVendorBinary = VK_FALSE;
  const bool by_extension = has("VK_KHR_dynamic_rendering_local_read");
  local_read_depth = by_extension || core14.dynamicRenderingLocalReadDepthStencilAttachments;
  local_read_multisampled = by_extension || core14.dynamicRenderingLocalReadMultisampledAttachments;
}

VkFormatFeatureFlags Capabilities::format_features(Format format) const {
  VkFormatProperties result{};
  vk.GetPhysicalDeviceFormatProperties(physical, vulkan_format(format), &result);
  const auto withheld = withheld_format_features.find(format);
  return result.optimalTilingFeatures &
         ~(withheld == withheld_format_features.end() ? 0 : withheld->second);
}

VkImageFormatProperties Capabilities::image_limits(Format format, VkImageUsageFlags usage,
                                                   VkImageCreateFlags flags) const {
  VkImageFormatProperties result{};
  const VkResult status = vk.GetPhysicalDeviceImageFormatProperties.unchecked(
      physical, vulkan_format(format), VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL, usage, flags,
      &result);
  if (status == VK_ERROR_FORMAT_NOT_SUPPORTED) return {};
  check(status, "vkGetPhysicalDeviceImageFormatProperties");
  return result;
}

DeviceInfo Capabilities::describe(int index, const Layers& layers) const {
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
                  .extensions = {extensions_.begin(), extensions_.end()},
                  .layers = layers.names,
                  .simulation = layers.simulation};
  for (const Path path : every<Path>()) {
    if (!render_path(path).missing_from(*this)) info.paths.emplace_back(name_of(path));
  }
  // Every device has one of the two.
  const bool has_d24 =
      format_features(Format::D24_UNORM_S8_UINT) & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
  info.depth_stencil_format =
      tileproof::info(has_d24 ? Format::D24_UNORM_S8_UINT : Format::D32_SFLOAT_S8_UINT).name;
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
