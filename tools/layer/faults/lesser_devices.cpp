// Devices that offer less than the driver underneath. They never offer more than it can do.
//
// The Mali-G52 and PowerVR GE8320 figures are from reports 36364 and 34471 of the Vulkan Hardware
// Database (vulkan.gpuinfo.org), submitted by its users and licensed CC BY 4.0.
#include <cstdio>
#include <cstring>

#include "fault.h"
#include "formats.h"

namespace tileproof::layer {
namespace {

using enum Kind;
using Features = VkPhysicalDeviceFeatures;
using Limits = VkPhysicalDeviceLimits;

constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags visible = local | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags coherent = visible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags cached = visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
constexpr VkMemoryPropertyFlags lazy = local | VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT;

constexpr VkFormatFeatureFlags blend = VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT;
constexpr VkFormatFeatureFlags target =
    VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | blend | VK_FORMAT_FEATURE_BLIT_DST_BIT;
constexpr VkFormatFeatureFlags linear = VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;

void keep_extensions(Offer& offer, std::initializer_list<const char*> kept) {
  const Offer before = offer;
  offer.extensions.clear();
  for (const char* extension : kept) {
    if (before.has(extension)) offer.add(extension);
  }
}

void keep_features(Offer& offer, std::initializer_list<VkBool32 Features::*> kept) {
  const Features before = offer.features;
  offer.features = {};
  for (const auto feature : kept) offer.features.*feature = before.*feature;
}

struct Cap {
  uint32_t Limits::* limit;
  uint32_t most;
};

void cap(Offer& offer, std::initializer_list<Cap> caps) {
  for (const auto& [limit, most] : caps) {
    set_if(offer.properties.limits.*limit > most, offer.properties.limits.*limit, most);
  }
}

void keep_sample_counts(Offer& offer, VkSampleCountFlags counts) {
  for (const auto limit :
       {&Limits::framebufferColorSampleCounts, &Limits::framebufferDepthSampleCounts,
        &Limits::framebufferStencilSampleCounts, &Limits::framebufferNoAttachmentsSampleCounts,
        &Limits::sampledImageColorSampleCounts, &Limits::sampledImageIntegerSampleCounts,
        &Limits::sampledImageDepthSampleCounts, &Limits::sampledImageStencilSampleCounts}) {
    offer.properties.limits.*limit &= counts;
  }
}

void pose_as(Offer& offer, const char* name, uint32_t api_version) {
  std::snprintf(offer.properties.deviceName, sizeof offer.properties.deviceName, "%s (simulated)",
                name);
  set_if(offer.properties.apiVersion > api_version, offer.properties.apiVersion, api_version);
}

bool remove_timestamps(Offer& offer) {
  offer.timestamps = false;
  offer.properties.limits.timestampComputeAndGraphics = VK_FALSE;
  offer.properties.limits.timestampPeriod = 0;
  return true;
}

bool remove_fp16(VkBaseOutStructure& link) {
  if (auto* features = as<VkPhysicalDeviceShaderFloat16Int8Features>(
          link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES)) {
    features->shaderFloat16 = VK_FALSE;
  }
  if (auto* features = as<VkPhysicalDeviceVulkan12Features>(
          link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)) {
    features->shaderFloat16 = VK_FALSE;
  }
  return true;
}

// Vulkan's tables of mandatory format features, as far as they concern render targets.
bool mandatory_colour_only(VkFormat format, VkFormatFeatureFlags& allowed) {
  const Format described = describe(format);
  switch (format) {
    case VK_FORMAT_R5G6B5_UNORM_PACK16:
    case VK_FORMAT_A1R5G5B5_UNORM_PACK16:
    case VK_FORMAT_A2B10G10R10_UNORM_PACK32:
    case VK_FORMAT_A2B10G10R10_UINT_PACK32: return false;
    case VK_FORMAT_B4G4R4A4_UNORM_PACK16:
    case VK_FORMAT_B10G11R11_UFLOAT_PACK32: return set_if(true, allowed, allowed & ~target);
    default: break;
  }
  if (!is_colour(format) || described.total_bits() == 0) return false;
  if (described.is(Numeric::snorm, 8)) return set_if(true, allowed, allowed & ~target);
  if (described.is(Numeric::floating, 32)) return set_if(true, allowed, allowed & ~blend & ~linear);
  const bool normalised =
      described.numeric == Numeric::unorm || described.numeric == Numeric::snorm;
  const bool narrow_srgb = described.numeric == Numeric::srgb && described.bits[3] == 0;
  return set_if((normalised && described.bits[0] != 8) || narrow_srgb, allowed, 0);
}

// A device needs only one of 24 and 32-bit depth, and need not filter either.
template <int missing_bits>
bool mandatory_only(VkFormat format, VkFormatFeatureFlags& allowed) {
  if (is_colour(format)) return mandatory_colour_only(format, allowed);
  allowed &= ~linear;
  if (format == VK_FORMAT_S8_UINT || format == VK_FORMAT_D16_UNORM_S8_UINT ||
      describe(format).bits[0] == missing_bits) {
    // D32_SFLOAT can always be sampled.
    allowed &= format == VK_FORMAT_D32_SFLOAT ? ~VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT : 0;
  }
  return true;
}

bool mandatory_vertices_only(VkFormat format, bool& offered) {
  const Format described = describe(format);
  const bool three_channels = described.bits[2] && !described.bits[3];
  const bool narrow = described.bits[0] == 8 || described.bits[0] == 16;
  const bool blue_first = format > VK_FORMAT_B8G8R8A8_UNORM && format <= VK_FORMAT_B8G8R8A8_SRGB;
  const bool mandatory = format == VK_FORMAT_A2B10G10R10_UNORM_PACK32 || described.bits[0] == 32 ||
                         (narrow && !three_channels && !blue_first && !described.scaled &&
                          described.numeric != Numeric::srgb);
  return set_if(!mandatory, offered, false);
}

template <class Structure>
void remove_all(VkBaseOutStructure& link, VkStructureType type) {
  if (auto* features = as<Structure>(link, type)) *features = {link.sType, link.pNext};
}

bool minimum_device(Offer& offer) {
  pose_as(offer, "Minimal Vulkan 1.1", VK_API_VERSION_1_1);
  keep_extensions(offer, {});
  keep_features(offer, {&Features::robustBufferAccess});
  keep_sample_counts(offer, VK_SAMPLE_COUNT_1_BIT | VK_SAMPLE_COUNT_4_BIT);
  cap(offer, {{&Limits::maxImageDimension2D, 4096},
              {&Limits::maxImageDimensionCube, 4096},
              {&Limits::maxImageArrayLayers, 256},
              {&Limits::maxUniformBufferRange, 16384},
              {&Limits::maxStorageBufferRange, 1U << 27},
              {&Limits::maxPushConstantsSize, 128},
              {&Limits::maxMemoryAllocationCount, 4096},
              {&Limits::maxSamplerAllocationCount, 4000},
              {&Limits::maxBoundDescriptorSets, 4},
              {&Limits::maxPerStageDescriptorSamplers, 16},
              {&Limits::maxPerStageDescriptorUniformBuffers, 12},
              {&Limits::maxPerStageDescriptorStorageBuffers, 4},
              {&Limits::maxPerStageDescriptorSampledImages, 16},
              {&Limits::maxPerStageDescriptorStorageImages, 4},
              {&Limits::maxPerStageDescriptorInputAttachments, 4},
              {&Limits::maxPerStageResources, 44},
              {&Limits::maxDescriptorSetInputAttachments, 4},
              {&Limits::maxDescriptorSetUniformBuffersDynamic, 8},
              {&Limits::maxDescriptorSetStorageBuffersDynamic, 4},
              {&Limits::maxDrawIndexedIndexValue, (1U << 24) - 1},
              {&Limits::maxDrawIndirectCount, 1},
              {&Limits::maxVertexInputAttributeOffset, 2047},
              {&Limits::maxVertexInputBindingStride, 2048},
              {&Limits::maxVertexInputAttributes, 16},
              {&Limits::maxVertexInputBindings, 16},
              {&Limits::maxVertexOutputComponents, 64},
              {&Limits::maxFragmentInputComponents, 64},
              {&Limits::maxFragmentOutputAttachments, 4},
              {&Limits::maxFragmentDualSrcAttachments, 0},
              {&Limits::maxFragmentCombinedOutputResources, 4},
              {&Limits::maxComputeSharedMemorySize, 16384},
              {&Limits::maxComputeWorkGroupInvocations, 128},
              {&Limits::subPixelPrecisionBits, 4},
              {&Limits::subTexelPrecisionBits, 4},
              {&Limits::mipmapPrecisionBits, 4},
              {&Limits::maxViewports, 1},
              {&Limits::maxFramebufferWidth, 4096},
              {&Limits::maxFramebufferHeight, 4096},
              {&Limits::maxFramebufferLayers, 256},
              {&Limits::maxColorAttachments, 4}});
  Limits& limits = offer.properties.limits;
  limits.sampledImageIntegerSampleCounts = limits.storageImageSampleCounts = VK_SAMPLE_COUNT_1_BIT;
  limits.maxComputeWorkGroupSize[0] = limits.maxComputeWorkGroupSize[1] = 128;
  limits.maxComputeWorkGroupSize[2] = 64;
  limits.maxViewportDimensions[0] = limits.maxViewportDimensions[1] = 4096;
  limits.viewportBoundsRange[0] = -8192;
  limits.viewportBoundsRange[1] = 8191;
  limits.pointSizeRange[0] = limits.pointSizeRange[1] = 1;
  limits.lineWidthRange[0] = limits.lineWidthRange[1] = 1;
  limits.pointSizeGranularity = limits.lineWidthGranularity = 0;
  limits.maxSamplerLodBias = 2;
  limits.maxSamplerAnisotropy = 1;
  limits.standardSampleLocations = limits.strictLines = VK_FALSE;
  limits.bufferImageGranularity = 131072;
  limits.nonCoherentAtomSize = 256;
  limits.minUniformBufferOffsetAlignment = limits.minStorageBufferOffsetAlignment = 256;
  return remove_timestamps(offer);
}

// Of the features that came with Vulkan 1.1, only multiview is required.
bool minimum_of_1_1(VkBaseOutStructure& link) {
  if (auto* features = as<VkPhysicalDeviceMultiviewFeatures>(
          link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES)) {
    features->multiviewGeometryShader = features->multiviewTessellationShader = VK_FALSE;
  }
  if (auto* properties = as<VkPhysicalDeviceMultiviewProperties>(
          link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_PROPERTIES)) {
    *properties = {link.sType, link.pNext, 6, (1U << 27) - 1};
  }
  remove_all<VkPhysicalDevice16BitStorageFeatures>(
      link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES);
  remove_all<VkPhysicalDeviceFloatControlsProperties>(
      link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES);
  remove_all<VkPhysicalDeviceShaderDrawParametersFeatures>(
      link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES);
  remove_all<VkPhysicalDeviceVariablePointersFeatures>(
      link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VARIABLE_POINTERS_FEATURES);
  remove_all<VkPhysicalDeviceSamplerYcbcrConversionFeatures>(
      link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SAMPLER_YCBCR_CONVERSION_FEATURES);
  return true;
}

bool mali_g52(Offer& offer) {
  pose_as(offer, "Mali-G52", VK_MAKE_API_VERSION(0, 1, 1, 131));
  keep_extensions(
      offer,
      {"VK_EXT_host_query_reset", "VK_EXT_scalar_block_layout", "VK_EXT_separate_stencil_usage",
       "VK_KHR_16bit_storage", "VK_KHR_8bit_storage", "VK_KHR_create_renderpass2",
       "VK_KHR_depth_stencil_resolve", "VK_KHR_driver_properties", "VK_KHR_image_format_list",
       "VK_KHR_maintenance1", "VK_KHR_maintenance2", "VK_KHR_maintenance3", "VK_KHR_multiview",
       "VK_KHR_separate_depth_stencil_layouts", "VK_KHR_shader_float16_int8",
       "VK_KHR_shader_float_controls", "VK_KHR_spirv_1_4", "VK_KHR_storage_buffer_storage_class"});
  keep_features(offer, {&Features::robustBufferAccess, &Features::independentBlend,
                        &Features::sampleRateShading, &Features::fragmentStoresAndAtomics,
                        &Features::shaderImageGatherExtended, &Features::shaderInt16,
                        &Features::occlusionQueryPrecise, &Features::samplerAnisotropy,
                        &Features::depthBiasClamp, &Features::geometryShader});
  keep_sample_counts(offer, VK_SAMPLE_COUNT_1_BIT | VK_SAMPLE_COUNT_4_BIT);
  cap(offer, {{&Limits::maxBoundDescriptorSets, 4},
              {&Limits::maxDescriptorSetInputAttachments, 9},
              {&Limits::maxPerStageDescriptorInputAttachments, 9},
              {&Limits::maxFragmentDualSrcAttachments, 0},
              {&Limits::maxFramebufferWidth, 16383},
              {&Limits::maxFramebufferHeight, 16383},
              {&Limits::maxPushConstantsSize, 256}});
  offer.memory_types = {coherent, cached, lazy};
  return remove_timestamps(offer);
}

bool mali_g52_formats(VkFormat format, VkFormatFeatureFlags& allowed) {
  const bool unfiltered = format == VK_FORMAT_R16G16_UNORM || format == VK_FORMAT_R16G16_SNORM ||
                          format == VK_FORMAT_R16G16B16A16_UNORM;
  if (unfiltered) allowed &= ~linear;
  if (describe(format).is(Numeric::floating, 32)) allowed &= ~blend;
  return true;
}

bool powervr_ge8320(Offer& offer) {
  pose_as(offer, "PowerVR Rogue GE8320", VK_MAKE_API_VERSION(0, 1, 3, 277));
  keep_extensions(offer, {"VK_EXT_host_query_reset",
                          "VK_EXT_load_store_op_none",
                          "VK_EXT_shader_demote_to_helper_invocation",
                          "VK_EXT_shader_tile_image",
                          "VK_EXT_subpass_merge_feedback",
                          "VK_KHR_16bit_storage",
                          "VK_KHR_create_renderpass2",
                          "VK_KHR_depth_stencil_resolve",
                          "VK_KHR_driver_properties",
                          "VK_KHR_dynamic_rendering",
                          "VK_KHR_maintenance1",
                          "VK_KHR_maintenance2",
                          "VK_KHR_maintenance3",
                          "VK_KHR_maintenance4",
                          "VK_KHR_multiview",
                          "VK_KHR_separate_depth_stencil_layouts",
                          "VK_KHR_shader_float16_int8",
                          "VK_KHR_shader_float_controls",
                          "VK_KHR_shader_terminate_invocation",
                          "VK_KHR_spirv_1_4",
                          "VK_KHR_synchronization2"});
  keep_features(offer, {&Features::robustBufferAccess, &Features::independentBlend,
                        &Features::sampleRateShading, &Features::fragmentStoresAndAtomics,
                        &Features::shaderImageGatherExtended, &Features::shaderInt16,
                        &Features::dualSrcBlend, &Features::depthClamp, &Features::logicOp,
                        &Features::samplerAnisotropy, &Features::depthBiasClamp});
  keep_sample_counts(offer, VK_SAMPLE_COUNT_1_BIT | VK_SAMPLE_COUNT_2_BIT | VK_SAMPLE_COUNT_4_BIT);
  cap(offer, {{&Limits::maxDescriptorSetInputAttachments, 256},
              {&Limits::maxPerStageDescriptorInputAttachments, 8},
              {&Limits::maxFramebufferWidth, 4096},
              {&Limits::maxFramebufferHeight, 4096},
              {&Limits::maxPushConstantsSize, 256},
              {&Limits::subPixelPrecisionBits, 4}});
  offer.memory_types = {local, lazy, coherent, cached};
  return true;
}

bool powervr_formats(VkFormat format, VkFormatFeatureFlags& allowed) {
  const int bits = describe(format).bits[0];
  return set_if(bits == 24 || bits == 32, allowed, allowed & ~linear);
}

bool colour_tile_images_only(VkBaseOutStructure& link) {
  auto* features = as<VkPhysicalDeviceShaderTileImageFeaturesEXT>(
      link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_TILE_IMAGE_FEATURES_EXT);
  if (features) {
    features->shaderTileImageDepthReadAccess = features->shaderTileImageStencilReadAccess =
        VK_FALSE;
  }
  return features;
}

bool colour_local_read_only(VkBaseOutStructure& link) {
  auto* properties = as<VkPhysicalDeviceVulkan14Properties>(
      link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_PROPERTIES);
  if (properties) {
    properties->dynamicRenderingLocalReadDepthStencilAttachments = VK_FALSE;
    properties->dynamicRenderingLocalReadMultisampledAttachments = VK_FALSE;
  }
  return properties;
}

bool add_memory_type(Offer& offer, VkMemoryPropertyFlags flags) {
  if (offer.memory_types.empty()) offer.memory_types = {local, coherent};
  // Ahead of the coherent type, where an application that takes the first match meets it.
  offer.memory_types.insert(offer.memory_types.end() - 1, flags);
  return true;
}

const Faults faults{
    {"minimum_vulkan_1_1",
     lesser,
     "Vulkan 1.1 with minimum limits, mandatory formats (24-bit depth), and no extension or "
     "optional feature.",
     {.offer = minimum_device,
      .query = minimum_of_1_1,
      .format = mandatory_only<32>,
      .vertex_format = mandatory_vertices_only}},
    {"mandatory_formats",
     lesser,
     "Only the mandatory formats, with 32-bit depth.",
     {.format = mandatory_only<24>, .vertex_format = mandatory_vertices_only}},
    {"no_timestamps", lesser, "No queue has timestamps.", {.offer = remove_timestamps}},
    {"no_fp16", lesser, "Shaders have no 16-bit floats.", {.query = remove_fp16}},
    {"colour_local_read_only",
     lesser,
     "Vulkan 1.4's least local read: no depth, stencil or multisampling.",
     {.offer =
          [](Offer& offer) {
            offer.hide("VK_KHR_dynamic_rendering_local_read");
            return true;
          },
      .query = colour_local_read_only}},
    {"noncoherent_memory",
     lesser,
     "Cached host memory is not coherent: without a flush or an invalidation, its data is stale.",
     {.offer = [](Offer& offer) { return add_memory_type(offer, cached); }}},
    {"lazy_memory",
     lesser,
     "Lazily allocated memory, committed once an attachment in it is loaded or stored.",
     {.offer = [](Offer& offer) { return add_memory_type(offer, lazy); }}},
    {"mali_g52",
     lesser,
     "Offers what a Mali-G52 with driver r26 does: Vulkan 1.1 and no timestamps.",
     {.offer = mali_g52, .format = mali_g52_formats}},
    {"powervr_ge8320",
     lesser,
     "Offers what a PowerVR GE8320 does: Vulkan 1.3, colour tile images and merge feedback.",
     {.with = "tiler_128,tile_image",
      .offer = powervr_ge8320,
      .query = colour_tile_images_only,
      .format = powervr_formats}},
};

}  // namespace
}  // namespace tileproof::layer
