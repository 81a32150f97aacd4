#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <tuple>

#include "gpu/access.h"
#include "gpu/image_use.h"
#include "gpu/memory.h"

namespace tileproof::gpu {

// An image that lives for one frame.
class DeviceImage {
 public:
  // It has no memory until one of the next two gives it some.
  DeviceImage(const Device& device, ImageSpec image_spec, ImageUse image_use);

  void bind(ImageArena& arena);
  // False, with nothing done, where the two cannot have the same memory.
  bool bind_with(DeviceImage& other, ImageArena& arena);

  VkImage handle() const { return image_; }
  // Any thread may ask.
  VkImageView view(const VkImageSubresourceRange& range, VkImageViewType type, Format format);
  Access& last_access(int level, int layer) { return accesses_[level * spec.layers + layer]; }
  // Its contents are undefined from here on, and something else has ordered all earlier work.
  void forget_accesses();
  // Lazily allocated bytes, and how many of them the driver has committed.
  std::pair<uint64_t, uint64_t> lazy_commitment() const;

  const ImageSpec spec;
  const ImageUse use;

 private:
  using ViewKey = std::tuple<std::array<uint32_t, 5>, VkImageViewType, Format>;

  std::optional<uint32_t> lazy_type() const;

  const Device& device_;
  Handle<VkDeviceMemory> lazy_memory_;
  Handle<VkImage> image_;
  VkMemoryRequirements needs_{};
  std::mutex mutex_;
  std::map<ViewKey, Handle<VkImageView>> views_;
  std::vector<Access> accesses_;
};

// Some levels and layers of an image, with all their aspects. Most are one of each.
struct Surface {
  DeviceImage* image = nullptr;
  int level = 0;
  int layer = 0;
  int level_count = 1;
  int layer_count = 1;
  VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D;

  Format format() const { return image->spec.format; }
  Size size() const { return image->spec.size_of_level(level); }
  // These three take all its aspects by default.
  VkImageSubresourceRange range(VkImageAspectFlags aspects = 0) const;
  VkImageSubresourceLayers layers(VkImageAspectFlags aspects = 0) const;
  VkImageView view(VkImageAspectFlags aspects = 0, std::optional<Format> other_format = {}) const;
  // One for each level and layer.
  std::vector<Surface> singles() const;
  // Of its first.
  Access& last_access() const { return image->last_access(level, layer); }
  bool has_one_last_access() const;
  bool operator==(const Surface&) const = default;
};

// A plan's images on the device.
class FrameImages {
 public:
  FrameImages(const Device& device, ImageArena& arena, const Plan& plan, Read read,
              const Ways& ways);

  // With the layers that a pass with this view mask reaches.
  Surface of_view(int view, uint8_t view_mask = 0);
  Surface of_plane(const Plane& plane);
  Surface of_texture(const Texture& texture);
  // Where a copy of a view goes, to be read while the view is drawn to.
  Surface stand_in_for(int view, uint8_t view_mask);
  // The image that has an image's memory before it, if there is one.
  std::optional<Surface> predecessor_of(int image);
  void forget_accesses();
  void add_lazy_memory(Capture& capture) const;

 private:
  void bind_after_another(int image, const Ways& ways);

  const Device& device_;
  ImageArena& arena_;
  const Plan& plan_;
  std::deque<DeviceImage> images_;  // The plan's, and then the others.
  std::map<std::pair<int, uint8_t>, DeviceImage*> stand_ins_;
  std::map<int, DeviceImage*> predecessors_;
};

}  // namespace tileproof::gpu
