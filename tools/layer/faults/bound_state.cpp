// State that is set by a command, or that has to last from one draw to a later one.
#include "fault.h"
#include "pipeline.h"
#include "recorder.h"

namespace tileproof::layer {
namespace {

using enum Kind;

bool follows_clear_unbound(const Recorder& recorder, const DrawCommand& draw) {
  const Timeline& last = recorder.last;
  return (draw.state.vertex_input.used_bindings && last.vertex_buffers < last.clear) ||
         (draw.indexed && last.index_buffer < last.clear);
}

bool mask_stencil_statically(Recorder& recorder, DrawCommand& draw) {
  const Faces<uint32_t> baked = recorder.pipeline->baked.stencil_write_mask;
  return set_if(recorder.pipeline->discards && draw.state.stencil_test &&
                    ((baked.front | baked.back) & 0xFF) == 0,
                draw.state.stencil_write_mask, baked);
}

// The edit turns off a dynamic test, and the twin a static one.
bool skip_unnamed_stencil(Recorder& recorder, DrawCommand& draw) {
  const bool skips = set_if(recorder.subpass().named_depth_aspects == VK_IMAGE_ASPECT_DEPTH_BIT,
                            draw.state.stencil_test, VK_FALSE);
  if (skips) recorder.use_twin(draw, recorder.pass.area);
  return skips;
}

// Whether the state is dynamic, and was set before the last draw, which had another pipeline.
bool outlived_its_pipeline(Recorder& recorder, VkDynamicState name) {
  const BoundPipeline* before = recorder.of_subpass.last_drawn;
  return before && before != recorder.pipeline && recorder.pipeline->dynamic_states.has(name) &&
         recorder.last.state[name] < recorder.last.draw;
}

bool keep_static_comparison(Recorder& recorder, DrawCommand& draw) {
  const BoundPipeline* before = recorder.of_subpass.last_drawn;
  constexpr auto name = VK_DYNAMIC_STATE_DEPTH_COMPARE_OP;
  return set_if(before && !before->dynamic_states.has(name) &&
                    recorder.pipeline->dynamic_states.has(name) && draw.state.depth_test,
                draw.state.depth_compare, recorder.last_drawn_state.depth_compare);
}

bool mask_later_colours_statically(Recorder& recorder, DrawCommand& draw) {
  bool changed = false;
  for (uint32_t i = 1; i < recorder.pipeline->colours; ++i) {
    changed |= set_if(true, draw.state.write_masks[i], recorder.pipeline->baked.write_masks[i]);
  }
  return changed;
}

bool zero_old_constants(Recorder& recorder) {
  const ConstantPush& last = recorder.last_constant_push;
  if (!(last.stages & VK_SHADER_STAGE_ALL_GRAPHICS)) return false;
  const auto [begin, end] = recorder.pushed_bytes;
  const std::vector<char> zeros(end - begin);
  recorder.device.CmdPushConstants(recorder.commands, last.layout, last.stages, begin, zeros.size(),
                                   zeros.data());
  return true;
}

bool keep_dynamic_offsets(Recorder& recorder, SetBinding& binding) {
  const SetBinding& last = recorder.last_set_binding[binding.first];
  return set_if(last.layout == binding.layout && last.sets == binding.sets, binding.dynamic_offsets,
                last.dynamic_offsets);
}

// Only where the same layout has had a set there, so that no descriptor is left unwritten.
bool lose_third_set(Recorder& recorder, SetBinding& binding) {
  const SetBinding& last = recorder.last_set_binding[binding.first];
  if (binding.first + binding.sets.size() != 3 || !binding.dynamic_offsets.empty() ||
      recorder.last.sets < recorder.last.subpass || last.layout != binding.layout ||
      last.sets.size() != binding.sets.size() || last.sets.back() == binding.sets.back()) {
    return false;
  }
  binding.sets.pop_back();
  return true;
}

const Faults faults{
    // Skia rebinds its buffers after vkCmdClearAttachments, for Adreno and AMD.
    {"clear_damages_vertex_bindings",
     wrong,
     "After vkCmdClearAttachments, draws vanish until their vertices and indices are bound again.",
     {.draw =
          [](Recorder& r, DrawCommand& draw) {
            return set_if(follows_clear_unbound(r, draw), draw.happens, false);
          }}},

    // ANGLE avoids a static mask of 0 on Mali before r43.
    {"static_zero_stencil_mask_wins",
     wrong,
     "In a shader that discards, a static stencil write mask of 0 overrides the dynamic one.",
     {.draw = mask_stencil_statically}},

    // As NVIDIA 580 does, against the description of VkAttachmentReference2.
    {"ignored_aspect_mask_heeded",
     wrong,
     "A depth-stencil attachment whose reference names only depth gets no stencil test.",
     {.twin = [](Pipeline& p) { return set_if(true, p.depth.stencilTestEnable, VK_FALSE); },
      .draw = skip_unnamed_stencil}},

    // pipelines#pipelines-dynamic-state: a bind leaves alone what the pipeline has as dynamic.
    {"viewport_lost_with_pipeline",
     wrong,
     "A dynamic viewport that is not set again for a new pipeline loses its depth range.",
     {.draw =
          [](Recorder& r, DrawCommand& draw) {
            return set_if(outlived_its_pipeline(r, VK_DYNAMIC_STATE_VIEWPORT),
                          draw.state.viewport.maxDepth, draw.state.viewport.minDepth);
          }}},

    {"depth_compare_late_after_static",
     wrong,
     "After a pipeline with a static depth comparison, a dynamic one takes effect a draw late.",
     {.draw = keep_static_comparison}},

    {"dynamic_write_mask_only_first",
     wrong,
     "A dynamic write mask reaches only the first attachment; the others keep the pipeline's.",
     {.draw = mask_later_colours_statically}},

    {"constants_lost_between_subpasses",
     wrong,
     "Push constants from before a subpass began read as zero in it.",
     {.subpass_start = zero_old_constants}},

    {"partial_push_lost",
     wrong,
     "After a subpass's first draw, push constants at an offset above 0 are lost.",
     {.push_constants =
          [](Recorder& r, ConstantPush& push) {
            return set_if(r.in_pass && r.of_subpass.draws > 0 && push.offset > 0, push.happens,
                          false);
          }}},

    {"dynamic_offset_change_missed",
     wrong,
     "Binding the same descriptor sets again keeps the last bind's dynamic offsets.",
     {.bind_sets = keep_dynamic_offsets}},

    {"third_set_change_missed",
     wrong,
     "Within a subpass, a new descriptor set 2 for the same layout is not bound.",
     {.bind_sets = lose_third_set}},

    {"templated_push_repeat_lost",
     wrong,
     "Within a subpass, a push of descriptors with the last push's template is lost.",
     {.push_descriptors =
          [](Recorder& r, DescriptorPush& push) {
            return set_if(push.with_template &&
                              push.with_template == r.last_descriptor_push.with_template &&
                              r.last.sets > r.last.subpass,
                          push.happens, false);
          }}},
};

}  // namespace
}  // namespace tileproof::layer
