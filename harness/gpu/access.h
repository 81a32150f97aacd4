#pragma once

#include "gpu/vulkan.h"
#include "plan/ways.h"

// What each use of an image needs of the barrier before it, as broadly or narrowly as the ways say.
namespace tileproof::gpu {

// What an access to an attachment inside a render pass can be. Stages and accesses stay within
// framebuffer space and dependencies are by region, so nothing here keeps a tiler from merging.
inline constexpr VkPipelineStageFlags kDepthStages =
    VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT;
inline constexpr VkPipelineStageFlags kFragmentStages =
    VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT | kDepthStages |
    VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
inline constexpr VkAccessFlags kAttachmentWrites =
    VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT;
inline constexpr VkAccessFlags kAttachmentAccesses =
    kAttachmentWrites | VK_ACCESS_INPUT_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_READ_BIT |
    VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_READ_BIT;
// Where an image may be read after its pass.
inline constexpr VkPipelineStageFlags kReadingStages = VK_PIPELINE_STAGE_TRANSFER_BIT |
                                                       VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT |
                                                       VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;

// Bits beyond the first 32 are set only under synchronization2.
struct Access {
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
  VkPipelineStageFlags2 stages = 0;
  VkAccessFlags2 reads = 0;
  VkAccessFlags2 writes = 0;

  Access& operator|=(const Access& other);
  bool operator==(const Access&) const = default;
};

inline constexpr Access kAsStorageImage{VK_IMAGE_LAYOUT_GENERAL,
                                        VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                        VK_ACCESS_SHADER_READ_BIT, VK_ACCESS_SHADER_WRITE_BIT};

struct Barrier {
  VkPipelineStageFlags2 from_stages = 0;
  VkAccessFlags2 writes = 0;
  VkPipelineStageFlags2 to_stages = 0;
  VkAccessFlags2 accesses = 0;
  VkDependencyFlags flags = 0;

  static Barrier between(const Access& earlier, const Access& later) {
    return {earlier.stages, earlier.writes, later.stages, later.reads | later.writes};
  }
};

// Between two draws at one pixel, either of which may read what the other writes.
Barrier feedback_barrier(bool is_narrow, bool with_depth);

VkImageLayout layout_in(const Ways& ways, VkImageLayout usual);

// `stage` is that of a copy, a blit, a resolve or a clear.
Access as_transfer_source(const Ways& ways, VkPipelineStageFlags2 stage);
Access as_transfer_target(const Ways& ways, VkPipelineStageFlags2 stage);
Access as_texture(const Ways& ways, Format format, VkPipelineStageFlags shader_stage);

// What a subpass does with an attachment.
struct Duties {
  bool is_drawn = false;
  bool is_input = false;
  bool is_resolved = false;  // From or into.

  Access access(Format format) const;
};

// For a whole render pass instance, with its load and store operations.
Access as_attachment(const Ways& ways, Format format, VkImageLayout layout, Duties duties);

}  // namespace tileproof::gpu
