// Draws as engines record them, and the state that they inherit from earlier commands.
#include <bit>

#include "fault.h"
#include "pipeline.h"
#include "recorder.h"
#include "rects.h"

namespace tileproof::layer {
namespace {

using enum Kind;

// Only as far as the buffer has commands.
bool lift_most_draws(Recorder&, DrawCommand& draw) {
  IndirectDraws& indirect = draw.indirect;
  if (!indirect.count_buffer || indirect.stride == 0) return false;
  const VkDeviceSize room = (draw.indirect_bytes - indirect.offset) / indirect.stride;
  return set_if(room > indirect.draws, indirect.draws, room);
}

bool keep_later_offsets(Recorder& recorder, DrawCommand& draw) {
  if (recorder.of_subpass.last_drawn != recorder.pipeline) return false;
  const auto& before = recorder.last_drawn_state.vertex_buffers;
  auto& now = draw.state.vertex_buffers;
  if (now[0].buffer != before[0].buffer || now[0].offset != before[0].offset) return false;
  bool changed = false;
  for (uint32_t i = 1; i < most_vertex_inputs; ++i) {
    if (!draw.state.vertex_input.uses(i) || now[i].buffer != before[i].buffer ||
        now[i].offset == before[i].offset) {
      continue;
    }
    now[i] = before[i];
    changed = true;
  }
  return changed;
}

bool share_instances_among_views(Recorder& recorder, DrawCommand& draw) {
  const uint32_t views = std::popcount(recorder.subpass().view_mask);
  return views > 1 && set_if(true, draw.instances, (draw.instances + views - 1) / views);
}

void reverse(VkFrontFace& face) {
  face =
      face == VK_FRONT_FACE_CLOCKWISE ? VK_FRONT_FACE_COUNTER_CLOCKWISE : VK_FRONT_FACE_CLOCKWISE;
}

bool reverse_strips(Pipeline& pipeline) {
  reverse(pipeline.rasterization.frontFace);
  return pipeline.assembly.topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP ||
         pipeline.dynamic_states.has(VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY);
}

bool reverse_odd_strip(Recorder& recorder, DrawCommand& draw) {
  if (draw.state.topology != VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP || draw.first % 2 == 0) {
    return false;
  }
  reverse(draw.state.front_face);
  return recorder.use_twin(draw, recorder.pass.area);
}

bool clamp_viewport_corner(State& state) {
  VkViewport& viewport = state.viewport;
  const bool moved = set_if(viewport.x < 0, viewport.x, 0);
  return set_if(viewport.y < 0 && viewport.height > 0, viewport.y, 0) || moved;
}

bool lose_repeated_secondaries(Recorder& recorder, std::vector<VkCommandBuffer>& secondaries) {
  std::vector<VkCommandBuffer> fresh;
  for (VkCommandBuffer secondary : secondaries) {
    if (std::ranges::find(recorder.executed, secondary) != recorder.executed.end()) continue;
    recorder.executed.push_back(secondary);
    fresh.push_back(secondary);
  }
  return set_if(recorder.in_pass, secondaries, fresh);
}

bool narrow_old_viewport(Recorder& recorder, DrawCommand& draw) {
  return set_if(
      !draw.state.rasterizer_discard && recorder.pipeline->dynamic_states.has_viewport() &&
          recorder.last.state[VK_DYNAMIC_STATE_VIEWPORT] < recorder.last.unrasterized_draw,
      draw.state.viewport.width, draw.state.viewport.width / 2);
}

bool refer_to_cleared_stencil(Recorder& recorder, DrawCommand& draw) {
  constexpr auto name = VK_DYNAMIC_STATE_STENCIL_REFERENCE;
  const uint32_t value = recorder.last_cleared_stencil;
  return set_if(draw.state.stencil_test && recorder.pipeline->dynamic_states.has(name) &&
                    recorder.last.state[name] < recorder.last.stencil_clear,
                draw.state.stencil_reference, Faces<uint32_t>{value, value});
}

bool cut_scissor_to_last_area(Recorder& recorder, DrawCommand& draw) {
  if (!recorder.pipeline->dynamic_states.has_scissor() ||
      recorder.last.state[VK_DYNAMIC_STATE_SCISSOR] >= recorder.last.pass_end) {
    return false;
  }
  const VkRect2D reach = overlap(draw.state.scissor, recorder.pass.area);
  draw.state.scissor = overlap(reach, recorder.last_area);
  return draw.state.scissor.extent.width < reach.extent.width ||
         draw.state.scissor.extent.height < reach.extent.height;
}

bool lose_spilled_constants(Recorder& recorder, ConstantPush& push) {
  constexpr uint32_t in_registers = 64;
  const ConstantPush& last = recorder.last_constant_push;
  if (!recorder.in_pass || recorder.of_subpass.draws == 0 ||
      recorder.last.pipeline > recorder.last.draw || last.layout != push.layout ||
      push.offset >= in_registers || push.offset + push.bytes.size() <= in_registers) {
    return false;
  }
  push.bytes.resize(in_registers - push.offset);
  return true;
}

const Faults faults{
    // After vkd3d-proton's issue 42, on NVIDIA.
    {"draw_count_not_clamped",
     wrong,
     "A counted draw runs as many draws as its count buffer holds, beyond maxDrawCount.",
     {.reads_astray = true, .draw = lift_most_draws}},

    // fxvertex#vkCmdBindVertexBuffers: each binding is updated on its own.
    {"later_vertex_offset_missed",
     wrong,
     "If the pipeline and vertex binding 0 stay, another binding's new offset comes a draw late.",
     {.reads_astray = true, .draw = keep_later_offsets}},

    // renderpass#renderpass-multiview: a draw is broadcast to each view.
    {"multiview_divides_instances",
     wrong,
     "With multiview, a direct draw's instance count is divided by the number of views.",
     {.draw = share_instances_among_views}},

    // drawing#drawing-triangle-strips: the order alternates from the draw's own first vertex.
    {"odd_strip_faces_backwards",
     wrong,
     "A direct triangle strip whose first vertex or index is odd faces the other way.",
     {.twin = reverse_strips, .draw = reverse_odd_strip}},

    // vertexpostproc#vertexpostproc-viewport: the corner may be anywhere in viewportBoundsRange.
    {"viewport_corner_clamped",
     wrong,
     "A viewport that starts left of or above the framebuffer is moved to its edge.",
     {.state = clamp_viewport_corner}},

    // cmdbuffers#vkCmdExecuteCommands: simultaneous use lets a primary hold a secondary twice.
    {"repeated_secondary_lost",
     wrong,
     "In a pass, a secondary that the primary has already executed does not run again.",
     {.execute = lose_repeated_secondaries}},

    // After Ryujinx's pull request 7007, on Adreno.
    {"rasterizer_discard_damages_viewport",
     wrong,
     "After a draw with rasterizer discard, a dynamic viewport is half as wide until it is set.",
     {.draw = narrow_old_viewport}},

    // clears#clears-inside: a clear is no draw, and changes no state.
    {"stencil_clear_replaces_reference",
     wrong,
     "vkCmdClearAttachments of stencil leaves its value as the dynamic stencil reference.",
     {.draw = refer_to_cleared_stencil}},

    // cmdbuffers#commandbuffers: state lasts from one pass to the next.
    {"scissor_keeps_last_render_area",
     wrong,
     "A dynamic scissor that outlives a pass stays cut to that pass's render area.",
     {.draw = cut_scissor_to_last_area}},

    // descriptorsets#descriptors-binding-dynamicoffsets: the offsets run through all the sets.
    {"last_dynamic_offset_lost",
     wrong,
     "A bind of several sets with several dynamic offsets takes the last offset as 0.",
     {.bind_sets =
          [](Recorder&, SetBinding& b) {
            return b.sets.size() > 1 && b.dynamic_offsets.size() > 1 &&
                   set_if(true, b.dynamic_offsets.back(), 0);
          }}},

    {"spilled_constants_stale",
     wrong,
     "Between two draws with no pipeline bind, a push across byte 64 stops there.",
     {.push_constants = lose_spilled_constants}},

    // queries#queries-occlusion: a precise query counts samples.
    {"multisampled_query_counts_pixels",
     wrong,
     "vkGetQueryPoolResults divides a precise query's count by the samples in a pixel.",
     {.query_result =
          [](const OcclusionQuery& query, uint64_t& samples) {
            return set_if(query.flags & VK_QUERY_CONTROL_PRECISE_BIT, samples,
                          (samples + query.samples - 1) / query.samples);
          }}},
};

}  // namespace
}  // namespace tileproof::layer
