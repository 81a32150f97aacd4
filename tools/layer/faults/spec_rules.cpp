// Faults drawn from the specification alone. Each comment cites its rule as file#anchor.
#include <algorithm>

#include "fault.h"
#include "pipeline.h"
#include "recorder.h"

namespace tileproof::layer {
namespace {

using enum Kind;

// Whether earlier subpasses had the attachment in `slot` as a colour, but only in other slots.
bool changed_slot(const Recorder& recorder, uint32_t slot) {
  const uint32_t index = recorder.subpass().colours[slot];
  bool used = false;
  for (uint32_t i = 0; i < recorder.subpass_index; ++i) {
    const std::vector<uint32_t>& colours = recorder.pass.subpasses[i].colours;
    if (slot < colours.size() && colours[slot] == index) return false;
    used |= contains(colours, index);
  }
  return used;
}

bool clear_moved_colours(Recorder& recorder) {
  bool cleared = false;
  const std::vector<uint32_t>& colours = recorder.subpass().colours;
  for (uint32_t slot = 0; slot < colours.size(); ++slot) {
    if (colours[slot] == unused || !changed_slot(recorder, slot)) continue;
    const Attachment& attachment = recorder.pass.attachments[colours[slot]];
    if (attachment.load != VK_ATTACHMENT_LOAD_OP_CLEAR) continue;
    recorder.fill(slot, {recorder.pass.area}, attachment.clear.color);
    cleared = true;
  }
  return cleared;
}

bool clear_both_aspects(Recorder& recorder, ClearCommand& clear) {
  if (recorder.subpass().depth == unused) return false;
  const Attachment& attachment = recorder.pass.attachments[recorder.subpass().depth];
  if (recorder.subpass().depth_layout.is_read_only(VK_IMAGE_ASPECT_STENCIL_BIT)) return false;
  bool widened = false;
  for (VkClearAttachment& target : clear.attachments) {
    widened |= set_if(target.aspectMask == VK_IMAGE_ASPECT_DEPTH_BIT, target.aspectMask,
                      attachment.surface.aspects);
  }
  return widened;
}

bool clear_through_float(Recorder&, Attachment& attachment) {
  const VkFormat format = attachment.format;
  const bool wide = format == VK_FORMAT_R32_UINT || format == VK_FORMAT_R32G32_UINT ||
                    format == VK_FORMAT_R32G32B32A32_UINT;
  if (!wide || attachment.load != VK_ATTACHMENT_LOAD_OP_CLEAR) return false;
  bool rounded = false;
  for (int i = 0; i < describe(format).total_bits() / 32; ++i) {
    uint32_t& value = attachment.clear.color.uint32[i];
    rounded |= set_if(true, value, std::min<double>(static_cast<float>(value), UINT32_MAX));
  }
  return rounded;
}

bool zero_destination_alpha(VkBlendFactor& factor) {
  return set_if(factor == VK_BLEND_FACTOR_DST_ALPHA, factor, VK_BLEND_FACTOR_ZERO) ||
         set_if(factor == VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA, factor, VK_BLEND_FACTOR_ONE) ||
         set_if(factor == VK_BLEND_FACTOR_SRC_ALPHA_SATURATE, factor, VK_BLEND_FACTOR_SRC_ALPHA);
}

bool blend_with_zero_alpha(Pipeline& pipeline) {
  bool changed = false;
  for (uint32_t i = 0; i < pipeline.blends.size(); ++i) {
    VkPipelineColorBlendAttachmentState& blend = pipeline.blends[i];
    if (!pipeline.writes(i) || !blend.blendEnable || describe(pipeline.colours[i]).bits[3])
      continue;
    changed |= zero_destination_alpha(blend.srcColorBlendFactor);
    changed |= zero_destination_alpha(blend.dstColorBlendFactor);
  }
  return changed;
}

bool share_stencil_operations(Pipeline& pipeline) {
  VkPipelineDepthStencilStateCreateInfo& state = pipeline.depth;
  if (!state.stencilTestEnable || !has_stencil(pipeline.depth_format) ||
      pipeline.rasterization.cullMode != VK_CULL_MODE_NONE) {
    return false;
  }
  bool changed = false;
  for (const auto operation :
       {&VkStencilOpState::failOp, &VkStencilOpState::passOp, &VkStencilOpState::depthFailOp}) {
    changed |= set_if(true, state.back.*operation, state.front.*operation);
  }
  return changed;
}

bool drop_centroid(Shader& shader) {
  return std::erase_if(shader.head, [](const Instruction& note) {
           return (note.op == Op::OpDecorate &&
                   note.operands[1] == word(spv::Decoration::Centroid)) ||
                  (note.op == Op::OpMemberDecorate &&
                   note.operands[2] == word(spv::Decoration::Centroid));
         }) > 0;
}

bool unflip(Recorder&, Transfer<VkImageBlit>& blit) {
  auto& [source_first, source_last] = blit.region.srcOffsets;
  const auto& [target_first, target_last] = blit.region.dstOffsets;
  if ((source_first.y > source_last.y) == (target_first.y > target_last.y)) return false;
  std::swap(source_first.y, source_last.y);
  return true;
}

const Faults faults{
    // renderpass#renderpass-load-operations: only the first subpass to use an attachment loads it.
    {"clear_repeats_in_new_slot",
     wrong,
     "A cleared colour attachment is cleared again when a later subpass has it in another slot.",
     {.subpass_start = clear_moved_colours}},

    // clears#clears-inside: aspectMask selects the aspects that are cleared.
    {"depth_clear_wipes_stencil",
     wrong,
     "vkCmdClearAttachments of depth alone clears the stencil of a combined format too.",
     {.clear = clear_both_aspects}},

    // clears#clears-values: unsigned integer values are cast to the format's integer type.
    {"uint32_clear_through_float",
     wrong,
     "A load clear of a 32-bit UINT attachment passes through a float, and keeps 24 leading bits.",
     {.before_pass = clear_through_float}},

    // framebuffer#framebuffer-blending: a format without alpha blends as if its alpha were 1.
    {"blend_missing_alpha_is_zero",
     wrong,
     "In a format without alpha, blend factors take the destination's alpha as 0, not 1.",
     {.pipeline = blend_with_zero_alpha}},

    // fragops#fragops-stencil: back-facing polygons use the back state.
    {"stencil_back_runs_front_operations",
     wrong,
     "With culling off, back faces get the front faces' stencil operations.",
     {.pipeline = share_stencil_operations}},

    // fragops#fragops-covg: coverage comes from the shader's alpha, before any write mask.
    {"coverage_needs_alpha_write",
     wrong,
     "Alpha to coverage is skipped if the first colour attachment's alpha is masked off.",
     {.pipeline =
          [](Pipeline& p) {
            return set_if(
                !p.blends.empty() && !(p.blends[0].colorWriteMask & VK_COLOR_COMPONENT_A_BIT),
                p.multisample.alphaToCoverageEnable, VK_FALSE);
          }}},

    // shaders#shaders-interpolation-decorations: a centroid lies in the pixel and the primitive.
    {"centroid_at_pixel_centre",
     wrong,
     "Centroid varyings are taken at the pixel's centre, even where the triangle misses it.",
     {.pipeline =
          [](Pipeline& p) {
            return p.multisampled() && !p.multisample.sampleShadingEnable &&
                   drop_centroid(p.fragment);
          }}},

    // primsrast#primsrast-depth-bias-computation: the bias includes the slope times its factor.
    {"depth_only_loses_slope_bias",
     wrong,
     "Without colour attachments, depth bias lacks its slope term.",
     {.pipeline =
          [](Pipeline& p) {
            return set_if(p.colours.empty() && p.rasterization.depthBiasEnable,
                          p.rasterization.depthBiasSlopeFactor, 0);
          }}},

    // copies#copies-imagescaling: reversed offsets give a negative scale, which mirrors the image.
    {"blit_flip_ignored",
     wrong,
     "A blit that should turn the image upside down leaves it upright.",
     {.blit = unflip}},

    // app/spirvenv#spirvenv-op-prec: OpFMod is x - y × floor(x / y).
    {"mod_truncates",
     wrong,
     "A fragment shader's mod truncates the quotient, so a negative dividend stays negative.",
     {.pipeline =
          [](Pipeline& p) {
            return p.fragment.rewrite([](Code&, Instruction& in) {
              return set_if(in.op == Op::OpFMod, in.op, Op::OpFRem);
            });
          }}},
};

}  // namespace
}  // namespace tileproof::layer
