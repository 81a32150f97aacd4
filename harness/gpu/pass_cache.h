#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "gpu/access.h"
#include "gpu/device.h"
#include "gpu/merge_feedback.h"
#include "plan/recording.h"

namespace tileproof::gpu {

// A render pass object as comparable data.
struct PassShape {
  struct Attachment {
    Format format;
    int samples = 1;
    VkAttachmentLoadOp load = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    VkAttachmentStoreOp store = VK_ATTACHMENT_STORE_OP_STORE;
    VkAttachmentLoadOp stencil_load = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    VkAttachmentStoreOp stencil_store = VK_ATTACHMENT_STORE_OP_DONT_CARE;
    VkImageLayout first_layout = VK_IMAGE_LAYOUT_UNDEFINED;
    VkImageLayout last_layout = VK_IMAGE_LAYOUT_UNDEFINED;
    auto operator<=>(const Attachment&) const = default;
  };
  struct Reference {
    uint32_t attachment = VK_ATTACHMENT_UNUSED;
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
    auto operator<=>(const Reference&) const = default;
  };
  struct Subpass {
    std::vector<Reference> colors;
    std::vector<Reference> inputs;
    std::vector<Reference> resolves;
    Reference depth;
    Reference depth_resolve;
    VkResolveModeFlagBits depth_resolve_mode = VK_RESOLVE_MODE_NONE;
    std::vector<uint32_t> preserved;
    bool self_dependency = false;
    bool raster_order = false;
    bool disallow_merging = false;

    Duties duties_of(uint32_t attachment) const;
    auto operator<=>(const Subpass&) const = default;
  };

  std::vector<Attachment> attachments;
  std::vector<Subpass> subpasses;
  bool disallow_merging = false;
  int on_chip_samples = 0;  // For render-to-single-sampled.
  uint32_t view_mask = 0;
  bool has_narrow_dependencies = false;
  bool has_external_dependencies = false;  // In place of barriers around it.
  NamedAspects named_aspects{};

  // The pass that pipelines and framebuffers are made for. Engines make them ahead of time in the
  // same way, and a driver must not take its load and store operations from there.
  PassShape compatible() const;
  auto operator<=>(const PassShape&) const = default;
};

class PassCache {
 public:
  explicit PassCache(const Device& device) : device_(device) {}

  VkRenderPass get(const PassShape& shape);
  MergeFeedback merge_feedback(const PassShape& shape) const;

 private:
  const Device& device_;
  std::mutex mutex_;
  std::map<PassShape, Handle<VkRenderPass>> passes_;
};

}  // namespace tileproof::gpu
