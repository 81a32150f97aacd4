#include "gpu/images.h"

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "gpu/translate.h"

namespace tileproof::gpu {
namespace {

Surface across_views(Surface surface, uint8_t view_mask) {
  if (view_mask == 0) return surface;
  surface.layer_count = std::bit_width(view_mask);
  surface.type = VK_IMAGE_VIEW_TYPE_2D_ARRAY;
  return surface;
}

}  // namespace

DeviceImage::DeviceImage(const Device& device, ImageSpec image_spec, ImageUse image_use)
    : spec(std::move(image_spec)),
      use(std::move(image_use)),
      device_(device),
      accesses_(static_cast<size_t>(spec.levels) * spec.layers,
                {.stages = VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT}) {
  VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                         .flags = use.flags,
                         .imageType = VK_IMAGE_TYPE_2D,
                         .format = vulkan_format(use.format),
                         .extent = extent_of(spec.size),
                         .mipLevels = static_cast<uint32_t>(spec.levels),
                         .arrayLayers = static_cast<uint32_t>(spec.layers),
                         .samples = static_cast<VkSampleCountFlagBits>(spec.samples),
                         .tiling = VK_IMAGE_TILING_OPTIMAL,
                         .usage = use.usage};
  VkImageFormatListCreateInfo list{VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, nullptr,
                                   count_of(use.view_formats), use.view_formats.data()};
  if (list.viewFormatCount > 0 && device.capabilities.format_lists) chain(info, list);
  image_ = TILEPROOF_CREATE(device, Image, info);
  device.name(VK_OBJECT_TYPE_IMAGE, image_, spec.name);
  device.vk.GetImageMemoryRequirements(device, image_, &needs_);
}

std::optional<uint32_t> DeviceImage::lazy_type() const {
  if (!use.is_transient()) return std::nullopt;
  return find_memory_type(device_.capabilities, needs_.memoryTypeBits,
                          VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT);
}

void DeviceImage::bind(ImageArena& arena) {
  const std::optional<uint32_t> type = lazy_type();
  if (!type) return arena.bind({image_.address(), 1}, needs_);
  lazy_memory_ = allocate(device_, *type, needs_.size);
  device_.vk.BindImageMemory(device_, image_, lazy_memory_, 0);
}

bool DeviceImage::bind_with(DeviceImage& other, ImageArena& arena) {
  const VkMemoryRequirements both{std::max(needs_.size, other.needs_.size),
                                  std::max(needs_.alignment, other.needs_.alignment),
                                  needs_.memoryTypeBits & other.needs_.memoryTypeBits};
  if (lazy_type() || both.memoryTypeBits == 0) return false;
  arena.bind(std::array{other.handle(), handle()}, both);
  return true;
}

VkImageView DeviceImage::view(const VkImageSubresourceRange& range, VkImageViewType type,
                              Format format) {
  const std::scoped_lock lock(mutex_);
  Handle<VkImageView>& view = views_[{std::bit_cast<std::array<uint32_t, 5>>(range), type, format}];
  if (view == VK_NULL_HANDLE) {
    const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = image_,
                                     .viewType = type,
                                     .format = vulkan_format(format),
                                     .subresourceRange = range};
    view = TILEPROOF_CREATE(device_, ImageView, info);
    device_.name(
        VK_OBJECT_TYPE_IMAGE_VIEW, view,
        text("{}, level {}, layer {}", spec.name, range.baseMipLevel, range.baseArrayLayer));
  }
  return view;
}

// The stage makes the next barrier follow on from whatever did the ordering.
void DeviceImage::forget_accesses() {
  std::ranges::fill(accesses_, Access{.stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT});
}

std::pair<uint64_t, uint64_t> DeviceImage::lazy_commitment() const {
  if (lazy_memory_ == VK_NULL_HANDLE) return {};
  VkDeviceSize committed = 0;
  device_.vk.GetDeviceMemoryCommitment(device_, lazy_memory_, &committed);
  return {needs_.size, committed};
}

VkImageSubresourceRange Surface::range(VkImageAspectFlags aspects) const {
  return {aspects ? aspects : aspects_of(format()), static_cast<uint32_t>(level),
          static_cast<uint32_t>(level_count), static_cast<uint32_t>(layer),
          static_cast<uint32_t>(layer_count)};
}

VkImageSubresourceLayers Surface::layers(VkImageAspectFlags aspects) const {
  const VkImageSubresourceRange own = range(aspects);
  return {own.aspectMask, own.baseMipLevel, own.baseArrayLayer, own.layerCount};
}

// A view of stencil alone still has its image's format.
VkImageView Surface::view(VkImageAspectFlags aspects, std::optional<Format> other_format) const {
  return image->view(range(aspects), type,
                     is_color(format()) ? other_format.value_or(format()) : format());
}

std::vector<Surface> Surface::singles() const {
  std::vector<Surface> all;
  all.reserve(static_cast<size_t>(level_count) * layer_count);
  for (int i = 0; i < level_count * layer_count; ++i)
    all.push_back({image, level + i / layer_count, layer + i % layer_count});
  return all;
}

bool Surface::has_one_last_access() const {
  return std::ranges::all_of(
      singles(), [&](const Surface& each) { return each.last_access() == last_access(); });
}

FrameImages::FrameImages(const Device& device, ImageArena& arena, const Plan& plan, Read read,
                         const Ways& ways)
    : device_(device), arena_(arena), plan_(plan) {
  const bool is_aliased = ways.memory == way::Memory::aliased;
  for (int image = 0; image < std::ssize(plan.images); ++image) {
    images_.emplace_back(device, plan.images[image], use_of(plan, image, read, ways));
    if (!is_aliased) images_.back().bind(arena);
  }
  for (int image = 0; is_aliased && image < std::ssize(plan.images); ++image)
    bind_after_another(image, ways);
}

// Every device can render to both formats, with one sample and with four.
void FrameImages::bind_after_another(int image, const Ways& ways) {
  const ImageSpec& spec = plan_.images[image];
  const Format format = spec.format == Format::R8G8B8A8_UNORM ? Format::A2B10G10R10_UNORM_PACK32
                                                              : Format::R8G8B8A8_UNORM;
  ImageUse use{.usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, .format = format};
  if (ways.framebuffers == way::Framebuffers::imageless) use.view_formats = {vulkan_format(format)};
  DeviceImage& earlier = images_.emplace_back(
      device_, ImageSpec{"before " + spec.name, format, spec.size, spec.samples == 4 ? 4 : 1}, use);
  if (images_[image].bind_with(earlier, arena_)) {
    predecessors_[image] = &earlier;
  } else {
    images_.pop_back();
    images_[image].bind(arena_);
  }
}

Surface FrameImages::of_view(int view, uint8_t view_mask) {
  const View& seen = plan_.views[view];
  return across_views({&images_[seen.image], seen.level, seen.layer}, view_mask);
}

Surface FrameImages::of_plane(const Plane& plane) {
  return {&images_[plane.image], plane.level, plane.layer};
}

Surface FrameImages::of_texture(const Texture& texture) {
  Surface surface = of_view(texture.view);
  (texture.kind == TextureKind::mipmapped ? surface.level_count : surface.layer_count) =
      static_cast<int>(plan_.planes_of(texture).size());
  if (texture.kind == TextureKind::array) surface.type = VK_IMAGE_VIEW_TYPE_2D_ARRAY;
  if (texture.kind == TextureKind::cube) surface.type = VK_IMAGE_VIEW_TYPE_CUBE;
  return surface;
}

Surface FrameImages::stand_in_for(int view, uint8_t view_mask) {
  if (!stand_ins_.contains({view, view_mask})) {
    const Surface original = of_view(view, view_mask);
    ImageUse use = original.image->use;
    use.usage |= VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    use.flags &= ~VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
    const ImageSpec spec{.name = "copy of " + plan_.views[view].name,
                         .format = original.format(),
                         .size = original.size(),
                         .samples = original.image->spec.samples,
                         .layers = original.layer_count};
    stand_ins_[{view, view_mask}] = &images_.emplace_back(device_, spec, use);
    images_.back().bind(arena_);
  }
  return across_views({stand_ins_.at({view, view_mask})}, view_mask);
}

std::optional<Surface> FrameImages::predecessor_of(int image) {
  const auto found = predecessors_.find(image);
  return found == predecessors_.end() ? std::nullopt : std::optional(Surface{found->second});
}

void FrameImages::forget_accesses() {
  for (DeviceImage& image : images_) image.forget_accesses();
}

void FrameImages::add_lazy_memory(Capture& capture) const {
  for (const DeviceImage& image : images_) {
    const auto [bytes, committed] = image.lazy_commitment();
    capture.lazy_bytes += bytes;
    capture.lazy_bytes_committed += committed;
  }
}

}  // namespace tileproof::gpu
