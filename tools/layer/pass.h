// One description for render pass objects and dynamic rendering alike.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <vector>

namespace tileproof::layer {

struct Fault;

constexpr uint32_t unused = VK_ATTACHMENT_UNUSED;

// One level of an image, and one or more of its layers.
struct Surface {
  VkImage image = VK_NULL_HANDLE;
  VkFormat format = VK_FORMAT_UNDEFINED;  // The view's, if it came by one.
  VkFormat image_format = VK_FORMAT_UNDEFINED;
  VkImageAspectFlags aspects = 0;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  VkExtent2D extent = {};
  VkImageUsageFlags usage = 0;  // As the application asked.
  VkDeviceMemory lazy_memory = VK_NULL_HANDLE;
  bool aliases = false;  // Its memory was already another living image's.
  uint32_t level = 0;
  uint32_t layer = 0;
  uint32_t layer_mask = 1;  // Counted from `layer`.
  uint32_t layers_in_view = 1;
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

struct Layout {
  Layout(VkImageLayout both = VK_IMAGE_LAYOUT_UNDEFINED) : main(both), stencil(both) {}
  Layout(VkImageLayout of_depth, VkImageLayout of_stencil) : main(of_depth), stencil(of_stencil) {}
  bool operator==(const Layout&) const = default;

  VkImageLayout of(VkImageAspectFlags aspect) const {
    return aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? stencil : main;
  }
  bool is_read_only(VkImageAspectFlags aspect) const;

  VkImageLayout main;
  VkImageLayout stencil;
};

struct Attachment {
  VkFormat format;
  VkSampleCountFlagBits samples;
  VkAttachmentLoadOp load;
  VkAttachmentStoreOp store;
  VkAttachmentLoadOp stencil_load;
  VkAttachmentStoreOp stencil_store;
  Layout layout_before;
  Layout layout_after;
  VkImageLayout last_used_in = VK_IMAGE_LAYOUT_UNDEFINED;  // By a subpass of a pass object.
  bool resolve_target = false;
  bool may_alias = false;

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
  Layout depth_layout;
  VkImageAspectFlags named_depth_aspects = 0;  // Which a driver must ignore.
  uint32_t view_mask = 0;
  bool renders_to_single_sampled = false;
  bool disallows_merging = false;
  bool merged = false;

  bool uses(uint32_t attachment) const;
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
  uint32_t layers = 1;
  bool imageless = false;

  uint32_t index_of(const Attachment& attachment) const { return &attachment - attachments.data(); }
  bool multiview() const { return subpasses[0].view_mask != 0; }
  uint32_t layers_used_of(uint32_t attachment) const;  // One bit each.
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
