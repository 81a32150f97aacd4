#pragma once

#include <map>

#include "gpu/memory.h"
#include "gpu/render_path.h"

namespace tileproof::gpu {

struct ImageSpec {
  Format format = Format::R8G8B8A8_UNORM;
  Size size;
  int samples = 1;
  VkImageUsageFlags usage = 0;
  VkImageCreateFlags flags = 0;

  bool is_transient() const { return usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT; }
};

inline constexpr VkImageUsageFlags kTransferUsage =
    VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;

// The image behind an attachment on a path. Stencil's is depth's.
ImageSpec attachment_spec(const Plan& plan, int attachment, Read read);
// An image with one sample, to render or resolve into and then read back.
ImageSpec result_spec(Format format, Size size);

// An image that lives for one frame.
class DeviceImage {
 public:
  DeviceImage(VkDevice device, const Capabilities& capabilities, ImageArena& arena,
              const ImageSpec& image_spec);

  VkImage image() const { return image_; }
  // A view of some of its aspects; of all of them by default.
  VkImageView view(VkImageAspectFlags aspects = 0, std::optional<Format> format = {});
  // Lazily allocated bytes, and how many of them the driver has committed.
  std::pair<uint64_t, uint64_t> lazy_commitment() const;

  const ImageSpec spec;
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
  VkPipelineStageFlags last_stages = VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT;
  VkAccessFlags last_writes = 0;

 private:
  VkDevice device_;
  Handle<VkDeviceMemory> lazy_memory_;
  VkDeviceSize lazy_bytes_ = 0;
  Handle<VkImage> image_;
  std::map<std::pair<VkImageAspectFlags, Format>, Handle<VkImageView>> views_;
};

}  // namespace tileproof::gpu
