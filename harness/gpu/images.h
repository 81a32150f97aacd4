#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "gpu/memory.h"
#include "plan/plan.h"

namespace tileproof::gpu {

struct ImageUse {
  VkImageUsageFlags usage = 0;
  VkImageCreateFlags flags = 0;

  bool is_transient() const { return usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT; }
};

// What one of a plan's images is made for, on a path that reads in this way.
ImageUse use_of(const Plan& plan, int image, Read read);

// An image that lives for one frame.
class DeviceImage {
 public:
  // The last use of one level of one layer.
  struct Access {
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT;
    VkAccessFlags writes = 0;
  };

  DeviceImage(const Device& device, ImageArena& arena, ImageSpec image_spec, ImageUse image_use);

  VkImage handle() const { return image_; }
  VkImageView view(const VkImageSubresourceRange& range, Format format);
  Access& last_access(int level, int layer) { return accesses_[level * spec.layers + layer]; }
  // Lazily allocated bytes, and how many of them the driver has committed.
  std::pair<uint64_t, uint64_t> lazy_commitment() const;

  const ImageSpec spec;
  const ImageUse use;

 private:
  const Device& device_;
  Handle<VkDeviceMemory> lazy_memory_;
  VkDeviceSize lazy_bytes_ = 0;
  Handle<VkImage> image_;
  std::map<std::tuple<VkImageAspectFlags, uint32_t, uint32_t, Format>, Handle<VkImageView>> views_;
  std::vector<Access> accesses_;
};

// One level of one layer, with all its aspects.
struct Surface {
  DeviceImage* image = nullptr;
  int level = 0;
  int layer = 0;

  Format format() const { return image->spec.format; }
  Size size() const { return image->spec.size_of_level(level); }
  // These three take all its aspects by default.
  VkImageSubresourceRange range(VkImageAspectFlags aspects = 0) const;
  VkImageSubresourceLayers layers(VkImageAspectFlags aspects = 0) const;
  VkImageView view(VkImageAspectFlags aspects = 0, std::optional<Format> other_format = {}) const;
  DeviceImage::Access& last_access() const { return image->last_access(level, layer); }
};

// A plan's images on the device.
class FrameImages {
 public:
  FrameImages(const Device& device, ImageArena& arena, const Plan& plan, Read read);

  Surface of_view(int view);
  Surface of_plane(const Plane& plane);
  // Where a copy of a view goes, to be read while the view is drawn to.
  Surface stand_in_for(int view);
  void add_lazy_memory(Capture& capture) const;

 private:
  const Device& device_;
  ImageArena& arena_;
  const Plan& plan_;
  std::deque<DeviceImage> images_;  // The plan's, and then the stand-ins.
  std::map<int, DeviceImage*> stand_ins_;
};

}  // namespace tileproof::gpu
