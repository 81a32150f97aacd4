#pragma once

#include <set>
#include <string>

#include "gpu/device_info.h"
#include "gpu/instance.h"

namespace tileproof::gpu {

// What a physical device offers of the things that the suite can use.
class Capabilities {
 public:
  // Profiling turns on counters and tile properties, which only a measurement reads.
  Capabilities(const InstanceTable& table, VkPhysicalDevice device, bool profiling = false);
  Capabilities(const Capabilities&) = delete;
  Capabilities& operator=(const Capabilities&) = delete;

  bool has(std::string_view extension) const { return extensions_.contains(extension); }
  bool is_at_least(uint32_t version) const { return properties.apiVersion >= version; }
  const VkPhysicalDeviceLimits& limits() const { return properties.limits; }
  VkFormatFeatureFlags format_features(Format format) const;
  // All zero where there can be no such image.
  VkImageFormatProperties image_limits(Format format, VkImageUsageFlags usage,
                                       VkImageCreateFlags flags) const;
  DeviceInfo describe(int index, const Layers& layers) const;

  const InstanceTable& vk;
  VkPhysicalDevice physical;
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::vector<VkQueueFamilyProperties> queue_families;

  // What to turn on: a chain for VkDeviceCreateInfo, and its extensions.
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  std::vector<const char*> wanted_extensions;

  VkPhysicalDeviceShaderFloat16Int8Features float16{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES};
  VkPhysicalDevice16BitStorageFeatures storage16{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES};
  VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures demote{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES};
  VkPhysicalDeviceShaderTerminateInvocationFeatures terminate{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_TERMINATE_INVOCATION_FEATURES};
  VkPhysicalDeviceShaderFloatControls2Features float_controls2{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT_CONTROLS_2_FEATURES};
  VkPhysicalDeviceDynamicRenderingFeatures dynamic{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES};
  VkPhysicalDeviceDynamicRenderingLocalReadFeatures local_read{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_LOCAL_READ_FEATURES};
  VkPhysicalDeviceRasterizationOrderAttachmentAccessFeaturesEXT raster_order{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_FEATURES_EXT};
  VkPhysicalDeviceShaderTileImageFeaturesEXT tile_image{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_TILE_IMAGE_FEATURES_EXT};
  VkPhysicalDeviceSubpassMergeFeedbackFeaturesEXT merge_feedback{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBPASS_MERGE_FEEDBACK_FEATURES_EXT};
  VkPhysicalDeviceMultisampledRenderToSingleSampledFeaturesEXT single_sampled{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_FEATURES_EXT};
  VkPhysicalDeviceFrameBoundaryFeaturesEXT frame_boundary{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT};
  VkPhysicalDeviceFaultFeaturesEXT fault{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FAULT_FEATURES_EXT};
  VkPhysicalDevicePerformanceQueryFeaturesKHR counters{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR};
  VkPhysicalDeviceTilePropertiesFeaturesQCOM tiles{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TILE_PROPERTIES_FEATURES_QCOM};
  VkPhysicalDeviceMultiviewFeatures multiview{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES};
  VkPhysicalDeviceImagelessFramebufferFeatures imageless{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES};
  VkPhysicalDeviceSeparateDepthStencilLayoutsFeatures separate_layouts{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SEPARATE_DEPTH_STENCIL_LAYOUTS_FEATURES};
  VkPhysicalDeviceSynchronization2Features sync2{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SYNCHRONIZATION_2_FEATURES};
  VkPhysicalDeviceExtendedDynamicStateFeaturesEXT extended_state1{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_FEATURES_EXT};
  VkPhysicalDeviceExtendedDynamicState2FeaturesEXT extended_state2{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT};
  VkPhysicalDeviceExtendedDynamicState3FeaturesEXT extended_state3{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT};
  VkPhysicalDeviceVertexInputDynamicStateFeaturesEXT vertex_input{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT};
  VkPhysicalDeviceMaintenance5Features maintenance5{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES};
  VkPhysicalDeviceMaintenance6Features maintenance6{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_6_FEATURES};

  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceDepthStencilResolveProperties depth_resolve{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEPTH_STENCIL_RESOLVE_PROPERTIES};
  VkPhysicalDeviceFloatControlsProperties float_controls{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};

  bool spirv_1_4 = false;
  bool render_pass2 = false;
  bool copy_commands2 = false;
  bool format_lists = false;
  bool indirect_counts = false;
  bool push_descriptors = false;
  bool load_store_none = false;
  bool local_read_depth = false;
  bool local_read_multisampled = false;
  std::map<Format, VkFormatFeatureFlags> withheld_format_features;

 private:
  // Whether the device has it, in core or as the extension, which is then turned on.
  bool want(const char* extension, uint32_t core_since = UINT32_MAX);
  void want_ways_of_recording();
  void want_shader_features();
  void query_features(bool profiling);

  std::set<std::string, std::less<>> extensions_;
};

}  // namespace tileproof::gpu
