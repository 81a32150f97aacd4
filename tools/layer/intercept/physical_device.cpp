// Answers questions about a physical device from its edited offer.
#include <registry/providers.h>

#include <cstdio>
#include <cstring>

#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

struct FeatureStructure {
  VkStructureType type;
  size_t size;
  Provider provider;
};

#define STRUCTURE(name, type, version, extension) {type, sizeof(name), {version, extension}},
constexpr FeatureStructure feature_structures[] = {TILEPROOF_FEATURE_PROVIDERS(STRUCTURE)};
#undef STRUCTURE

// The feature structure of this type, if the offer has nothing that brings it.
const FeatureStructure* lacking(const Offer& offer, VkStructureType type) {
  const FeatureStructure* found = nullptr;
  for (const FeatureStructure& structure : feature_structures) {
    if (structure.type != type) continue;
    if (offer.has(structure.provider)) return nullptr;
    found = &structure;
  }
  return found;
}

VkResult enumerate_extensions(VkPhysicalDevice handle, const char* layer, uint32_t* count,
                              VkExtensionProperties* out) {
  if (!layer || !*layer) return enumerate(offer_of(handle).extensions, count, out);
  if (std::strcmp(layer, "VK_LAYER_TILEPROOF_fault") == 0) return enumerate({}, count, out);
  return instance_of(handle).EnumerateDeviceExtensionProperties(handle, layer, count, out);
}

void get_properties(VkPhysicalDevice handle, VkPhysicalDeviceProperties* out) {
  *out = offer_of(handle).properties;
}

void get_properties2(VkPhysicalDevice handle, VkPhysicalDeviceProperties2* out) {
  instance_of(handle).GetPhysicalDeviceProperties2(handle, out);
  get_properties(handle, &out->properties);
  for (auto* link = static_cast<VkBaseOutStructure*>(out->pNext); link; link = link->pNext) {
    fire(&Hooks::query, *link);
  }
}

void get_features(VkPhysicalDevice handle, VkPhysicalDeviceFeatures* out) {
  *out = offer_of(handle).features;
}

void get_features2(VkPhysicalDevice handle, VkPhysicalDeviceFeatures2* out) {
  instance_of(handle).GetPhysicalDeviceFeatures2(handle, out);
  const Offer offer = offer_of(handle);
  out->features = offer.features;
  for (auto* link = static_cast<VkBaseOutStructure*>(out->pNext); link; link = link->pNext) {
    fire(&Hooks::query, *link);
    if (const FeatureStructure* structure = lacking(offer, link->sType)) {
      std::memset(link + 1, 0, structure->size - sizeof *link);
    }
  }
}

VkFormatFeatureFlags allowed_features(VkFormat format) {
  VkFormatFeatureFlags allowed = ~0U;
  fire(&Hooks::format, format, allowed);
  return allowed;
}

VkFormatFeatureFlags allowed_in_buffers(VkFormat format) {
  bool as_vertices = true;
  fire(&Hooks::vertex_format, format, as_vertices);
  return as_vertices ? ~0U : ~VkFormatFeatureFlags{VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT};
}

void get_format(VkPhysicalDevice handle, VkFormat format, VkFormatProperties* out) {
  instance_of(handle).GetPhysicalDeviceFormatProperties(handle, format, out);
  out->optimalTilingFeatures &= allowed_features(format);
  out->linearTilingFeatures &= allowed_features(format);
  out->bufferFeatures &= allowed_in_buffers(format);
}

void get_format2(VkPhysicalDevice handle, VkFormat format, VkFormatProperties2* out) {
  instance_of(handle).GetPhysicalDeviceFormatProperties2(handle, format, out);
  get_format(handle, format, &out->formatProperties);
  if (auto* wide =
          find_in_chain<VkFormatProperties3>(out->pNext, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3)) {
    const uint64_t narrow = allowed_features(format);
    const uint64_t allowed = narrow ? narrow | ~uint64_t{~0U} : 0;
    wide->optimalTilingFeatures &= allowed;
    wide->linearTilingFeatures &= allowed;
    wide->bufferFeatures &= allowed_in_buffers(format) | ~uint64_t{~0U};
  }
}

VkResult limit_image(VkPhysicalDevice handle, VkFormat format, VkImageUsageFlags usage,
                     VkImageFormatProperties& out) {
  const VkFormatFeatureFlags target = is_colour(format)
                                          ? VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT
                                          : VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
  const VkImageUsageFlags as_target = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                      VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT |
                                      VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
  VkFormatFeatureFlags needed = usage & as_target ? target : 0;
  if (usage & VK_IMAGE_USAGE_SAMPLED_BIT) needed |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT;
  if (usage & VK_IMAGE_USAGE_STORAGE_BIT) needed |= VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
  const VkFormatFeatureFlags allowed = allowed_features(format);
  if (!allowed || (needed & ~allowed)) {
    out = {};
    return VK_ERROR_FORMAT_NOT_SUPPORTED;
  }
  const VkPhysicalDeviceLimits limits = offer_of(handle).properties.limits;
  out.sampleCounts &= allowed & target ? limits.framebufferColorSampleCounts : 1;
  if (describe(format).numeric == Numeric::integer) {
    out.sampleCounts &= limits.sampledImageIntegerSampleCounts;
  }
  for (uint32_t* side : {&out.maxExtent.width, &out.maxExtent.height}) {
    set_if(*side > limits.maxImageDimension2D, *side, limits.maxImageDimension2D);
  }
  out.maxArrayLayers = std::min(out.maxArrayLayers, limits.maxImageArrayLayers);
  return VK_SUCCESS;
}

VkResult get_image_format(VkPhysicalDevice handle, VkFormat format, VkImageType type,
                          VkImageTiling tiling, VkImageUsageFlags usage, VkImageCreateFlags flags,
                          VkImageFormatProperties* out) {
  const VkResult result = instance_of(handle).GetPhysicalDeviceImageFormatProperties(
      handle, format, type, tiling, usage, flags, out);
  return result ? result : limit_image(handle, format, usage, *out);
}

VkResult get_image_format2(VkPhysicalDevice handle, const VkPhysicalDeviceImageFormatInfo2* info,
                           VkImageFormatProperties2* out) {
  const VkResult result =
      instance_of(handle).GetPhysicalDeviceImageFormatProperties2(handle, info, out);
  return result ? result
                : limit_image(handle, info->format, info->usage, out->imageFormatProperties);
}

void get_memory(VkPhysicalDevice handle, VkPhysicalDeviceMemoryProperties* out) {
  instance_of(handle).GetPhysicalDeviceMemoryProperties(handle, out);
  const std::vector<VkMemoryPropertyFlags> types = offer_of(handle).memory_types;
  if (types.empty()) return;
  const uint32_t heap = out->memoryTypes[host_memory_type(handle)].heapIndex;
  out->memoryTypeCount = 0;
  for (const auto flags : types) out->memoryTypes[out->memoryTypeCount++] = {flags, heap};
}

void get_memory2(VkPhysicalDevice handle, VkPhysicalDeviceMemoryProperties2* out) {
  instance_of(handle).GetPhysicalDeviceMemoryProperties2(handle, out);
  get_memory(handle, &out->memoryProperties);
}

void get_queues(VkPhysicalDevice handle, uint32_t* count, VkQueueFamilyProperties* out) {
  instance_of(handle).GetPhysicalDeviceQueueFamilyProperties(handle, count, out);
  if (!out || offer_of(handle).timestamps) return;
  for (uint32_t i = 0; i < *count; ++i) out[i].timestampValidBits = 0;
}

void get_queues2(VkPhysicalDevice handle, uint32_t* count, VkQueueFamilyProperties2* out) {
  instance_of(handle).GetPhysicalDeviceQueueFamilyProperties2(handle, count, out);
  if (!out || offer_of(handle).timestamps) return;
  for (uint32_t i = 0; i < *count; ++i) out[i].queueFamilyProperties.timestampValidBits = 0;
}

const Intercepts intercepts{
    {"vkEnumerateDeviceExtensionProperties", enumerate_extensions},
    {"vkGetPhysicalDeviceProperties", get_properties},
    {"vkGetPhysicalDeviceProperties2", get_properties2},
    {"vkGetPhysicalDeviceFeatures", get_features},
    {"vkGetPhysicalDeviceFeatures2", get_features2},
    {"vkGetPhysicalDeviceFormatProperties", get_format},
    {"vkGetPhysicalDeviceFormatProperties2", get_format2},
    {"vkGetPhysicalDeviceImageFormatProperties", get_image_format},
    {"vkGetPhysicalDeviceImageFormatProperties2", get_image_format2},
    {"vkGetPhysicalDeviceMemoryProperties", get_memory},
    {"vkGetPhysicalDeviceMemoryProperties2", get_memory2},
    {"vkGetPhysicalDeviceQueueFamilyProperties", get_queues},
    {"vkGetPhysicalDeviceQueueFamilyProperties2", get_queues2},
};

}  // namespace

bool Offer::has(const char* extension) const {
  for (const VkExtensionProperties& offered : extensions) {
    if (std::strcmp(offered.extensionName, extension) == 0) return true;
  }
  return false;
}

bool Offer::has(Provider provider) const {
  return provider.version ? properties.apiVersion >= provider.version : has(provider.extension);
}

void Offer::add(const char* extension) {
  if (has(extension)) return;
  VkExtensionProperties& added = extensions.emplace_back();
  std::snprintf(added.extensionName, sizeof added.extensionName, "%s", extension);
  added.specVersion = 1;
}

void Offer::hide(const char* extension) {
  std::erase_if(extensions, [&](const VkExtensionProperties& offered) {
    return std::strcmp(offered.extensionName, extension) == 0;
  });
}

Offer drivers_offer(VkPhysicalDevice handle) {
  const Instance& instance = instance_of(handle);
  Offer offer{};
  instance.GetPhysicalDeviceProperties(handle, &offer.properties);
  instance.GetPhysicalDeviceFeatures(handle, &offer.features);
  uint32_t count = 0;
  must(instance.EnumerateDeviceExtensionProperties(handle, nullptr, &count, nullptr));
  offer.extensions.resize(count);
  must(instance.EnumerateDeviceExtensionProperties(handle, nullptr, &count,
                                                   offer.extensions.data()));
  offer.extensions.resize(count);
  return offer;
}

Offer offer_of(VkPhysicalDevice handle) {
  Offer offer = drivers_offer(handle);
  fire(&Hooks::offer, offer);
  return offer;
}

uint32_t host_memory_type(VkPhysicalDevice handle) {
  constexpr VkMemoryPropertyFlags host =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkPhysicalDeviceMemoryProperties memory;
  instance_of(handle).GetPhysicalDeviceMemoryProperties(handle, &memory);
  uint32_t type = 0;
  while ((memory.memoryTypes[type].propertyFlags & host) != host) ++type;
  return type;
}

bool asks_for_hidden_features(const VkDeviceCreateInfo& info, const Offer& offer) {
  for (auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link; link = link->pNext) {
    const FeatureStructure* structure = lacking(offer, link->sType);
    if (!structure) continue;
    // The last word may be padding.
    const size_t count = (structure->size - sizeof *link) / sizeof(VkBool32) - 1;
    for (const VkBool32 asked : std::span(reinterpret_cast<const VkBool32*>(link + 1), count)) {
      if (asked) return true;
    }
  }
  return false;
}

void unlink_simulated_features(DeviceRequest& request, const Offer& driver) {
  const auto* link = static_cast<const VkBaseInStructure*>(request.info.pNext);
  for (; link; link = link->pNext) {
    if (lacking(driver, link->sType)) request.edit.unlink(&request.info, link->sType);
  }
}

}  // namespace tileproof::layer
