#include "gpu/images.h"

#include <algorithm>

#include "base/text.h"
#include "gpu/translate.h"

namespace tileproof::gpu {

ImageUse use_of(const Plan& plan, int image, Read read) {
  const ImageSpec& spec = plan.images[image];
  const auto is_own = [&](int view) { return plan.views[view].image == image; };
  ImageUse use{is_color(spec.format) ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                     : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT};
  for (const View& view : plan.views) {
    if (view.image == image && view.format) use.flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
  }
  bool is_input = false;
  for (const Pass* pass : plan.passes()) {
    for (const Attachment& each : pass->attachments) {
      if (!is_own(each.view)) continue;
      if (pass->on_chip_samples)
        use.flags |= VK_IMAGE_CREATE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_BIT_EXT;
      for (const Step& step : pass->steps) is_input |= plan.reads(step, each.view);
    }
  }
  if (is_input && read == Read::input) use.usage |= VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
  // What is read as a texture has to be stored, whatever the plan would like.
  bool is_texture = is_input && read == Read::texture;
  for (const Invocation* each : plan.invocations()) {
    is_texture |= std::ranges::any_of(each->textures, is_own, &Texture::view);
  }
  if (spec.transient && !is_texture) {
    use.usage |= VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    return use;
  }
  use.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  // Only a shader can read samples back.
  if (is_texture || spec.samples > 1) use.usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
  return use;
}

DeviceImage::DeviceImage(const Device& device, ImageArena& arena, ImageSpec image_spec,
                         ImageUse image_use)
    : spec(std::move(image_spec)),
      use(image_use),
      device_(device),
      accesses_(static_cast<size_t>(spec.levels) * spec.layers) {
  const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .flags = use.flags,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = vulkan_format(spec.format),
                               .extent = extent_of(spec.size),
                               .mipLevels = static_cast<uint32_t>(spec.levels),
                               .arrayLayers = static_cast<uint32_t>(spec.layers),
                               .samples = static_cast<VkSampleCountFlagBits>(spec.samples),
                               .tiling = VK_IMAGE_TILING_OPTIMAL,
                               .usage = use.usage};
  image_ = TILEPROOF_CREATE(device, Image, info);
  device.name(VK_OBJECT_TYPE_IMAGE, image_, spec.name);
  VkMemoryRequirements needs{};
  device.vk.GetImageMemoryRequirements(device, image_, &needs);
  const auto lazy_type = find_memory_type(device.capabilities, needs.memoryTypeBits,
                                          VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT);
  if (!use.is_transient() || !lazy_type) {
    arena.bind(image_, needs);
    return;
  }
  lazy_memory_ = allocate(device, *lazy_type, needs.size);
  lazy_bytes_ = needs.size;
  device.vk.BindImageMemory(device, image_, lazy_memory_, 0);
}

VkImageView DeviceImage::view(const VkImageSubresourceRange& range, Format format) {
  Handle<VkImageView>& view =
      views_[{range.aspectMask, range.baseMipLevel, range.baseArrayLayer, format}];
  if (view == VK_NULL_HANDLE) {
    const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = image_,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = vulkan_format(format),
                                     .subresourceRange = range};
    view = TILEPROOF_CREATE(device_, ImageView, info);
    device_.name(
        VK_OBJECT_TYPE_IMAGE_VIEW, view,
        text("{}, level {}, layer {}", spec.name, range.baseMipLevel, range.baseArrayLayer));
  }
  return view;
}

std::pair<uint64_t, uint64_t> DeviceImage::lazy_commitment() const {
  VkDeviceSize committed = 0;
  if (lazy_bytes_) device_.vk.GetDeviceMemoryCommitment(device_, lazy_memory_, &committed);
  return {lazy_bytes_, committed};
}

VkImageSubresourceRange Surface::range(VkImageAspectFlags aspects) const {
  return {aspects ? aspects : aspects_of(format()), static_cast<uint32_t>(level), 1,
          static_cast<uint32_t>(layer), 1};
}

VkImageSubresourceLayers Surface::layers(VkImageAspectFlags aspects) const {
  const VkImageSubresourceRange own = range(aspects);
  return {own.aspectMask, own.baseMipLevel, own.baseArrayLayer, 1};
}

VkImageView Surface::view(VkImageAspectFlags aspects, std::optional<Format> other_format) const {
  return image->view(range(aspects), other_format.value_or(format()));
}

FrameImages::FrameImages(const Device& device, ImageArena& arena, const Plan& plan, Read read)
    : device_(device), arena_(arena), plan_(plan) {
  for (int image = 0; image < std::ssize(plan.images); ++image) {
    images_.emplace_back(device, arena, plan.images[image], use_of(plan, image, read));
  }
}

Surface FrameImages::of_view(int view) {
  const View& seen = plan_.views[view];
  return {&images_[seen.image], seen.level, seen.layer};
}

Surface FrameImages::of_plane(const Plane& plane) {
  return {&images_[plane.image], plane.level, plane.layer};
}

Surface FrameImages::stand_in_for(int view) {
  DeviceImage*& stand_in = stand_ins_[view];
  if (!stand_in) {
    const Surface original = of_view(view);
    stand_in =
        &images_.emplace_back(device_, arena_,
                              ImageSpec{"copy of " + plan_.views[view].name, original.format(),
                                        original.size(), original.image->spec.samples},
                              original.image->use);
  }
  return {stand_in};
}

void FrameImages::add_lazy_memory(Capture& capture) const {
  for (const DeviceImage& image : images_) {
    const auto [bytes, committed] = image.lazy_commitment();
    capture.lazy_bytes += bytes;
    capture.lazy_bytes_committed += committed;
  }
}

}  // namespace tileproof::gpu
