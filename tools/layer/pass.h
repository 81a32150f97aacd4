// One description for render pass objects and dynamic rendering alike.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <vector>

namespace tileproof::layer {

struct Fault;

constexpr uint32_t unused = VK_ATTACHMENT_UNUSED;

// One level and layer of an image.
struct Surface {
  VkImage image = VK_NULL_HANDLE;
  VkFormat format = VK_FORMAT_UNDEFINED;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  VkExtent2D extent = {};
  VkImageUsageFlags usage = 0;  // As the application asked.
  VkDeviceMemory lazy_memory = VK_NULL_HANDLE;
  uint32_t level = 0;
  uint32_t layer = 0;
  uint32_t levels_in_image = 1;
  uint32_t layers_in_image = 1;

  VkRect2D whole() const { return {{}, extent}; }
  bool transient() const { return usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT; }

  // Another surface of the image, if this is its first.
  Surface at(uint32_t other_level, uint32_t other_layer) const {
    Surface other = *this;
    other.level = other_level;
    other.layer = other_layer;
    other.extent = {std::max(extent.width >> other_level, 1U),
                    std::max(extent.height >> other_level, 1U)};
    return other;
  }
};

struct Attachment {
  VkFormat format;
  VkSampleCountFlagBits samples;
  VkAttachmentLoadOp load;
  VkAttachmentStoreOp store;
  VkAttachmentLoadOp stencil_load;
  VkAttachmentStoreOp stencil_store;
  VkImageLayout layout_before;
  VkImageLayout layout_after;
  bool resolve_target = false;

  // The rest is known once the pass begins.
  Surface surface;
  VkClearValue clear = {};
  bool framebuffer_made_for_load = false;
  Surface saved;  // Its contents before the pass, for the faults that asked for them.
  std::vector<const Fault*> saved_for;
};

// Numbers are indices into the pass's attachments, or `unused`.
struct Subpass {
  std::vector<uint32_t> colours;
  std::vector<uint32_t> inputs;
  std::vector<uint32_t> resolves;
  std::vector<uint32_t> preserves;
  uint32_t depth = unused;
  uint32_t view_mask = 0;
  bool renders_to_single_sampled = false;
  bool disallows_merging = false;
  bool merged = false;
};

struct Dependency {
  uint32_t from;
  uint32_t to;
  VkPipelineStageFlags2 stages;  // Source and destination together.
  bool by_region;
};

struct Pass {
  bool dynamic = false;
  bool disallows_merging = false;
  std::vector<Attachment> attachments;
  std::vector<Subpass> subpasses;
  std::vector<Dependency> dependencies;
  VkRect2D area = {};
};

struct MergeReport {
  uint32_t count = 0;
  std::vector<VkRenderPassSubpassFeedbackInfoEXT> subpasses;
};

inline bool contains(const std::vector<uint32_t>& indices, uint32_t index) {
  for (const uint32_t other : indices) {
    if (other == index) return true;
  }
  return false;
}

}  // namespace tileproof::layer
