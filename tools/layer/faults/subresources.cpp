// Levels, layers and views: as attachments, in transfers and in textures.
#include "fault.h"
#include "saved_contents.h"
#include "shader_edits.h"

namespace tileproof::layer {
namespace {

using enum Kind;

bool shrink_mip_source(Recorder&, Transfer<VkImageBlit>& blit) {
  VkImageBlit& region = blit.region;
  const uint32_t level = region.srcSubresource.mipLevel;
  if (blit.from.image != blit.to.image || level == 0 ||
      region.dstSubresource.mipLevel != level + 1) {
    return false;
  }
  std::ranges::copy(region.dstOffsets, region.srcOffsets);
  return true;
}

bool copy_one_layer(Recorder&, Transfer<VkImageCopy>& copy) {
  copy.region.dstSubresource.layerCount = 1;
  return set_if(true, copy.region.srcSubresource.layerCount, 1);
}

// Junk, since lavapipe's copy of depth brings stencil along, and would hide a copy that is lost.
bool spoil_copied_stencil(Recorder& recorder, Transfer<VkImageCopy>& copy) {
  const auto& [source, origin, target, corner, extent] = copy.region;
  if (target.aspectMask != VK_IMAGE_ASPECT_STENCIL_BIT || !has_depth(copy.to.format)) return false;
  Surface stencil = copy.to.at(target.mipLevel, target.baseArrayLayer);
  stencil.aspects = VK_IMAGE_ASPECT_STENCIL_BIT;
  recorder.scribble(stencil, copy.to_layout, {{corner.x, corner.y}, {extent.width, extent.height}});
  return set_if(true, copy.happens, false);
}

bool mirror_cube_lookups(Shader& shader) {
  return shader.rewrite([&](Code& code, Instruction& read) {
    if (read.op != Op::OpImageSampleImplicitLod && read.op != Op::OpImageSampleExplicitLod) {
      return false;
    }
    const Id image_type = shader.definition(shader.definition(read.operands[0]).type).operands[0];
    if (shader.definition(image_type).operands[1] != word(spv::Dim::Cube)) return false;
    const Value direction{shader.definition(read.operands[1]).type, read.operands[1]};
    read.operands[1] =
        code.binary(Op::OpFMul, direction, shader.floats(direction.type, {1, -1, 1})).id;
    return true;
  });
}

bool swap_comparison(VkSamplerCreateInfo& sampler) {
  VkCompareOp& op = sampler.compareOp;
  return sampler.compareEnable &&
         (set_if(op == VK_COMPARE_OP_LESS, op, VK_COMPARE_OP_GREATER) ||
          set_if(op == VK_COMPARE_OP_LESS_OR_EQUAL, op, VK_COMPARE_OP_GREATER_OR_EQUAL));
}

bool count_enabled_views(Pipeline& pipeline) {
  const uint32_t mask = pipeline.view_mask;
  if ((mask & (mask + 1)) == 0) return false;
  const auto rank = [&](Code& code, Value index) {
    const auto number = [&](uint32_t value) {
      return Value{index.type, code.shader.declare(Op::OpConstant, index.type, {value})};
    };
    const Value bit = code.binary(Op::OpShiftLeftLogical, number(1), index);
    const Value below =
        code.binary(Op::OpBitwiseAnd, code.binary(Op::OpISub, bit, number(1)), number(mask));
    return code.emit(Op::OpBitCount, index.type, {below.id});
  };
  const bool in_vertices = map_built_in(pipeline.vertex, spv::BuiltIn::ViewIndex, rank);
  return map_built_in(pipeline.fragment, spv::BuiltIn::ViewIndex, rank) || in_vertices;
}

bool resolve_first_view_only(Recorder& recorder, Attachment& attachment) {
  Attachment later_views = attachment;
  uint32_t& layers = later_views.surface.layer_mask;
  layers &= layers - 1;
  return put_back(layers != 0, recorder, later_views, recorder.pass.area);
}

const Faults faults{
    // Dawn resolves into level and layer 0 on Adreno, and copies from there.
    {"resolve_lost_above_level_zero",
     wrong,
     "A pass does not resolve into a level or layer above 0.",
     {.before_pass =
          [](Recorder& r, Attachment& a) {
            return save_if(a.resolve_target && (a.surface.level > 0 || a.surface.layer > 0), r, a);
          },
      .after_pass = [](Recorder& r, Attachment& a) { return put_back(true, r, a, r.pass.area); }}},

    // Flutter does not generate mip levels by blits on Adreno.
    {"mip_chain_blit_takes_corner",
     wrong,
     "A blit from a level above 0 to the next one copies a corner, and does not scale.",
     {.blit = shrink_mip_source}},

    {"copy_stops_at_first_layer",
     wrong,
     "A copy of several layers copies only the first.",
     {.copy = copy_one_layer}},

    {"copy_loses_stencil",
     wrong,
     "A copy of the stencil of a combined format writes junk.",
     {.copy = spoil_copied_stencil}},

    {"depth_not_stored_above_layer_zero",
     wrong,
     "A depth attachment whose view starts above layer 0 is not stored.",
     {.before_pass =
          [](Recorder& r, Attachment& a) {
            return save_if(has_depth(a.format) && stores(a) && a.surface.layer > 0, r, a);
          },
      .after_pass = [](Recorder& r, Attachment& a) { return put_back(true, r, a, r.pass.area); }}},

    {"cube_lookup_upside_down",
     wrong,
     "A cube is sampled with the direction's y negated.",
     {.pipeline = [](Pipeline& p) { return mirror_cube_lookups(p.fragment); },
      .compute_shader = mirror_cube_lookups}},

    {"sampler_stops_at_level_one",
     wrong,
     "A sampler never takes a level above 1.",
     {.sampler =
          [](VkSamplerCreateInfo& s) {
            return set_if(s.maxLod > 1 && s.minLod <= 1, s.maxLod, 1);
          }}},

    // textures#textures-depth-compare-operation: the reference is the left operand.
    {"shadow_comparison_swapped",
     wrong,
     "A sampler that compares with LESS or LESS_OR_EQUAL swaps the reference and the texel.",
     {.sampler = swap_comparison}},

    {"stencil_only_clear_lost",
     wrong,
     "S8_UINT is not cleared.",
     {.operations =
          [](const Pass&, Attachment& a) {
            return set_if(
                a.format == VK_FORMAT_S8_UINT && a.stencil_load == VK_ATTACHMENT_LOAD_OP_CLEAR,
                a.stencil_load, VK_ATTACHMENT_LOAD_OP_DONT_CARE);
          }}},

    // After MoltenVK's pull request 2610.
    {"multiview_late_clear_lost",
     wrong,
     "With multiview, an attachment that the first subpass does not use is not cleared.",
     {.operations =
          [](const Pass& pass, Attachment& a) {
            return set_if(
                pass.multiview() && clears(a) && !pass.subpasses[0].uses(pass.index_of(a)), a.load,
                VK_ATTACHMENT_LOAD_OP_DONT_CARE);
          }}},

    {"view_index_skips_gaps",
     wrong,
     "With a gap in the view mask, gl_ViewIndex counts only the views that are drawn.",
     {.pipeline = count_enabled_views}},

    {"multiview_resolves_first_view",
     wrong,
     "With multiview, only the first view is resolved.",
     {.before_pass =
          [](Recorder& r, Attachment& a) {
            return save_if(r.pass.multiview() && a.resolve_target, r, a);
          },
      .after_pass = resolve_first_view_only}},
};

}  // namespace
}  // namespace tileproof::layer
