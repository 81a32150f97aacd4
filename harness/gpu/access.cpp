#include "gpu/access.h"

namespace tileproof::gpu {
namespace {

// An input attachment in a read-only layout is still loaded and stored by its render pass.
Access broadly(VkImageLayout layout) {
  return {layout, kFragmentStages | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
          kAttachmentAccesses | VK_ACCESS_SHADER_READ_BIT, kAttachmentWrites};
}

VkPipelineStageFlags2 transfer_stage(const Ways& ways, VkPipelineStageFlags2 own) {
  return ways.has_sync2() ? own : VkPipelineStageFlags2{VK_PIPELINE_STAGE_TRANSFER_BIT};
}

}  // namespace

Access& Access::operator|=(const Access& other) {
  stages |= other.stages;
  reads |= other.reads;
  writes |= other.writes;
  return *this;
}

Barrier feedback_barrier(bool is_narrow, bool with_depth) {
  if (!is_narrow) {
    return {kFragmentStages, kAttachmentWrites, kFragmentStages, kAttachmentAccesses,
            VK_DEPENDENCY_BY_REGION_BIT};
  }
  const VkPipelineStageFlags stages = kFragmentStages & ~(with_depth ? 0 : kDepthStages);
  return {stages,
          with_depth ? kAttachmentWrites : VkAccessFlags{VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT},
          stages, VK_ACCESS_INPUT_ATTACHMENT_READ_BIT, VK_DEPENDENCY_BY_REGION_BIT};
}

VkImageLayout layout_in(const Ways& ways, VkImageLayout usual) {
  if (ways.layouts == way::Layouts::general) return VK_IMAGE_LAYOUT_GENERAL;
  if (ways.layouts != way::Layouts::generic) return usual;
  switch (usual) {
    case VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL:
      return VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL;
    case VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL: return VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL;
    default: return usual;
  }
}

Access as_transfer_source(const Ways& ways, VkPipelineStageFlags2 stage) {
  return {layout_in(ways, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL), transfer_stage(ways, stage),
          VK_ACCESS_TRANSFER_READ_BIT, 0};
}

Access as_transfer_target(const Ways& ways, VkPipelineStageFlags2 stage) {
  return {layout_in(ways, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL), transfer_stage(ways, stage), 0,
          VK_ACCESS_TRANSFER_WRITE_BIT};
}

Access as_texture(const Ways& ways, Format format, VkPipelineStageFlags shader_stage) {
  const bool is_read_only_depth = ways.layouts == way::Layouts::read_only && !is_color(format);
  const VkImageLayout layout =
      layout_in(ways, is_read_only_depth ? VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL
                                         : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
  if (!ways.is_narrow()) return broadly(layout) |= {.stages = shader_stage};
  return {layout, shader_stage,
          ways.has_sync2() ? VK_ACCESS_2_SHADER_SAMPLED_READ_BIT : VK_ACCESS_2_SHADER_READ_BIT, 0};
}

// A resolve counts as colour output, also of depth (renderpass-resolve-operations).
Access Duties::access(Format format) const {
  Access all;
  if (is_resolved || (is_drawn && is_color(format))) {
    all |= {.stages = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
            .reads = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT,
            .writes = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
  }
  if ((is_resolved || is_drawn) && !is_color(format)) {
    all |= {.stages = kDepthStages,
            .reads = VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_READ_BIT,
            .writes = VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT};
  }
  if (is_input) {
    all |= {.stages = VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
            .reads = VK_ACCESS_INPUT_ATTACHMENT_READ_BIT};
  }
  return all;
}

Access as_attachment(const Ways& ways, Format format, VkImageLayout layout, Duties duties) {
  if (!ways.is_narrow()) return broadly(layout);
  duties.is_drawn = true;
  Access access = duties.access(format);
  access.layout = layout;
  return access;
}

}  // namespace tileproof::gpu
