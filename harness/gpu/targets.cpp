#include "gpu/targets.h"

#include <algorithm>

namespace tileproof::gpu {
namespace {

VkImageUsageFlags attachment_usage(Format format) {
  return is_color(format) ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                          : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
}

}  // namespace

ImageSpec attachment_spec(const Plan& plan, int attachment, Read read) {
  if (attachment == plan.stencil()) attachment = plan.depth();
  const Attachment& source = plan.attachments[attachment];
  ImageSpec spec{device_format(source), plan.size, plan.samples, attachment_usage(source.format)};
  if (plan.render_to_single_sampled) {
    spec.samples = 1;
    spec.flags = VK_IMAGE_CREATE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_BIT_EXT;
  }
  if (source.read_as_srgb) spec.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
  const bool is_read = std::ranges::any_of(plan.steps(), [&](const Step* step) {
    return step->reads(attachment) || (step->reads_depth && attachment == plan.depth());
  });
  if (is_read && read == Read::input) spec.usage |= VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
  // What is read as a texture has to be stored, whatever the plan would like.
  const bool is_texture = is_read && read == Read::texture;
  if (source.transient && !is_texture) {
    spec.usage |= VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    return spec;
  }
  spec.usage |= kTransferUsage;
  const bool has_post = std::ranges::count(plan.posts, attachment, &Post::attachment) > 0;
  if (is_texture || has_post || spec.samples > 1) spec.usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
  return spec;
}

ImageSpec result_spec(Format format, Size size) {
  return {format, size, 1, attachment_usage(format) | kTransferUsage};
}

DeviceImage::DeviceImage(VkDevice device, const Capabilities& capabilities, ImageArena& arena,
                         const ImageSpec& image_spec)
    : spec(image_spec), device_(device) {
  const VkExtent2D extent = vulkan_rect(whole(spec.size)).extent;
  const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .flags = spec.flags,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = vulkan_format(spec.format),
                               .extent = {extent.width, extent.height, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = static_cast<VkSampleCountFlagBits>(spec.samples),
                               .tiling = VK_IMAGE_TILING_OPTIMAL,
                               .usage = spec.usage};
  image_ = TILEPROOF_CREATE(device, Image, info);
  VkMemoryRequirements needs{};
  vkGetImageMemoryRequirements(device, image_, &needs);
  const auto lazy_type =
      find_memory_type(capabilities, needs.memoryTypeBits, VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT);
  if (!spec.is_transient() || !lazy_type) {
    arena.bind(image_, needs);
    return;
  }
  lazy_memory_ = allocate(device, *lazy_type, needs.size);
  lazy_bytes_ = needs.size;
  check(vkBindImageMemory(device, image_, lazy_memory_, 0), "vkBindImageMemory");
}

VkImageView DeviceImage::view(VkImageAspectFlags aspects, std::optional<Format> format) {
  if (aspects == 0) aspects = aspects_of(spec.format);
  Handle<VkImageView>& view = views_[{aspects, format.value_or(spec.format)}];
  if (view == VK_NULL_HANDLE) {
    const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = image_,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = vulkan_format(format.value_or(spec.format)),
                                     .subresourceRange = {aspects, 0, 1, 0, 1}};
    view = TILEPROOF_CREATE(device_, ImageView, info);
  }
  return view;
}

std::pair<uint64_t, uint64_t> DeviceImage::lazy_commitment() const {
  VkDeviceSize committed = 0;
  if (lazy_bytes_) vkGetDeviceMemoryCommitment(device_, lazy_memory_, &committed);
  return {lazy_bytes_, committed};
}

}  // namespace tileproof::gpu
