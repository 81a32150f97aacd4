// Images, their views, and samplers.
#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

Registry<Surface> surfaces;

VkResult create_image(VkDevice handle, const VkImageCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkImage* out) {
  VkImageCreateInfo edited = *info;
  edited.usage = usage_for_driver(info->usage);
  if (const VkResult result = device_of(handle).CreateImage(handle, &edited, allocator, out)) {
    return result;
  }
  surfaces[*out] = {.image = *out,
                    .format = info->format,
                    .image_format = info->format,
                    .aspects = aspects_of(info->format),
                    .samples = info->samples,
                    .extent = {info->extent.width, info->extent.height},
                    .usage = info->usage,
                    .levels_in_image = info->mipLevels,
                    .layers_in_image = info->arrayLayers};
  return VK_SUCCESS;
}

VkResult create_view(VkDevice handle, const VkImageViewCreateInfo* info,
                     const VkAllocationCallbacks* allocator, VkImageView* out) {
  const Surface& image = surfaces[info->image];
  VkImageViewCreateInfo edited = *info;
  fire(&Hooks::view, image, edited);
  ChainEdit edit;
  if (const auto* narrowed = find_in_chain<VkImageViewUsageCreateInfo>(
          info->pNext, VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO)) {
    edit.set(narrowed->usage, usage_for_driver(narrowed->usage));
  }
  if (const VkResult result = device_of(handle).CreateImageView(handle, &edited, allocator, out)) {
    return result;
  }
  const VkImageSubresourceRange& range = edited.subresourceRange;
  Surface& surface = surfaces[*out] = image.at(range.baseMipLevel, range.baseArrayLayer);
  surface.format = edited.format;
  surface.layers_in_view = std::min(range.layerCount, image.layers_in_image - range.baseArrayLayer);
  return VK_SUCCESS;
}

VkResult create_sampler(VkDevice handle, const VkSamplerCreateInfo* info,
                        const VkAllocationCallbacks* allocator, VkSampler* out) {
  VkSamplerCreateInfo edited = *info;
  fire(&Hooks::sampler, edited);
  return device_of(handle).CreateSampler(handle, &edited, allocator, out);
}

const Intercepts intercepts{
    {"vkCreateImage", create_image},
    {"vkCreateImageView", create_view},
    {"vkCreateSampler", create_sampler},
};

}  // namespace

Surface& surface_of(const void* image_or_view) { return surfaces[image_or_view]; }

VkImageUsageFlags usage_for_driver(VkImageUsageFlags usage) {
  if (wanted(&Hooks::before_pass, &Hooks::after_pass, &Hooks::discarded, &Hooks::after_barrier,
             &Hooks::copy)) {
    usage &= ~VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  }
  const bool target =
      usage & (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
  if (target && wanted(&Hooks::own_descriptors)) usage |= VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
  return usage;
}

}  // namespace tileproof::layer
