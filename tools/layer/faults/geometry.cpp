// Assembly, clipping, viewports and the tests before a fragment is shaded.
#include "fault.h"
#include "recorder.h"
#include "shader_edits.h"

namespace tileproof::layer {
namespace {

using enum Kind;

Value push_past_far_plane(Code& code, Value position) {
  const Value z = code.lane(position, 2);
  const Value on_plane = code.compare(Op::OpFOrdEqual, z, code.lane(position, 3));
  const Value beyond = code.binary(Op::OpFMul, z, 1 + 0x1p-20F);
  return code.with_lane(position, 2, code.select(on_plane, beyond, z));
}

Value nudge_depth(Code& code, Value position) {
  return code.binary(Op::OpFMul, position,
                     code.shader.floats(position.type, {1, 1, 1 - 0x1p-18F, 1}));
}

bool sort_depth_range(State& state) {
  VkViewport& viewport = state.viewport;
  if (viewport.minDepth <= viewport.maxDepth) return false;
  std::swap(viewport.minDepth, viewport.maxDepth);
  return true;
}

VkFrontFace opposite(VkFrontFace face) {
  return face == VK_FRONT_FACE_CLOCKWISE ? VK_FRONT_FACE_COUNTER_CLOCKWISE
                                         : VK_FRONT_FACE_CLOCKWISE;
}

bool face_as_if_upright(Recorder& recorder, DrawCommand& draw) {
  if (draw.state.viewport.height >= 0 || draw.state.cull_mode == VK_CULL_MODE_NONE) return false;
  draw.state.front_face = opposite(draw.state.front_face);
  return recorder.use_twin(draw, recorder.pass.area);
}

const Faults faults{
    // Dolphin does not use primitive restart on Adreno.
    {"restart_loses_later_strips",
     wrong,
     "A direct draw with primitive restart loses the second half of its indices.",
     {.draw =
          [](Recorder&, DrawCommand& draw) {
            return set_if(draw.indexed && draw.state.restart, draw.count, draw.count / 2);
          }}},

    {"fan_drawn_as_strip",
     wrong,
     "A triangle fan is assembled as a strip.",
     {.state =
          [](State& s) {
            return set_if(s.topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN, s.topology,
                          VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP);
          }}},

    {"line_strip_drawn_as_list",
     wrong,
     "A line strip loses every second segment.",
     {.state =
          [](State& s) {
            return set_if(s.topology == VK_PRIMITIVE_TOPOLOGY_LINE_STRIP && !s.restart, s.topology,
                          VK_PRIMITIVE_TOPOLOGY_LINE_LIST);
          }}},

    // After PPSSPP's issue 11937, on Mali.
    {"far_plane_clips_its_own",
     wrong,
     "A vertex exactly on the far plane, as a sky's are, counts as beyond it.",
     {.pipeline = [](Pipeline& p) { return map_position(p.vertex, push_past_far_plane); }}},

    // After Dolphin's pull request 8244, on Adreno.
    {"reversed_depth_range_sorted",
     wrong,
     "A viewport's minDepth and maxDepth are swapped if the first is greater.",
     {.state = sort_depth_range}},

    // primsrast#primsrast-polygons-basic: facing is decided in framebuffer coordinates.
    {"flipped_viewport_keeps_winding",
     wrong,
     "Under a viewport of negative height, faces are culled as under an upright one.",
     {.twin =
          [](Pipeline& p) {
            return set_if(true, p.rasterization.frontFace, opposite(p.rasterization.frontFace));
          },
      .draw = face_as_if_upright}},

    {"depth_clamp_still_clips",
     wrong,
     "With depth clamp on, geometry is still clipped by the near and far planes.",
     {.state = [](State& s) { return set_if(true, s.depth_clamp, VK_FALSE); }}},

    {"depth_bias_clamp_ignored",
     wrong,
     "Depth bias is not clamped.",
     {.state = [](State& s) { return set_if(s.depth_bias_enable, s.depth_bias.clamp, 0); }}},

    {"depth_bounds_need_depth_test",
     wrong,
     "Depth bounds are ignored unless the depth test is on.",
     {.state = [](State& s) { return set_if(!s.depth_test, s.depth_bounds_test, VK_FALSE); }}},

    {"sample_mask_is_all_or_none",
     wrong,
     "A sample mask with its first bit set covers every sample.",
     {.state = [](State& s) { return set_if(s.sample_mask & 1, s.sample_mask, ~0U); }}},

    // app/invariance#invariance: the same vertex shader gives the same depth.
    {"depth_only_pipeline_drifts",
     wrong,
     "A pipeline that writes no colour computes a slightly nearer depth, so EQUAL fails after it.",
     {.pipeline =
          [](Pipeline& p) {
            for (uint32_t i = 0; i < p.colours.size(); ++i) {
              if (p.writes(i)) return false;
            }
            return map_position(p.vertex, nudge_depth);
          }}},
};

}  // namespace
}  // namespace tileproof::layer
