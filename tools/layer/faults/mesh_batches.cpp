// Meshes that share buffers, pipelines and draw commands.
#include "fault.h"
#include "pipeline.h"
#include "recorder.h"

namespace tileproof::layer {
namespace {

using enum Kind;

bool stop_at_padding(Recorder&, DrawCommand& draw) {
  const size_t packed =
      draw.indexed ? sizeof(VkDrawIndexedIndirectCommand) : sizeof(VkDrawIndirectCommand);
  return set_if(draw.indirect.draws > 1 && draw.indirect.stride > packed, draw.indirect.draws, 1);
}

bool offset_instances_too(Recorder&, DrawCommand& draw) {
  if (draw.vertex_offset <= 0) return false;
  State& state = draw.state;
  bool changed = false;
  for (uint32_t i = 0; i < most_vertex_inputs; ++i) {
    if (!(state.vertex_input.per_instance >> i & 1) || state.strides[i] == 0) continue;
    state.vertex_buffers[i].offset += VkDeviceSize{state.strides[i]} * draw.vertex_offset;
    changed = true;
  }
  return changed;
}

bool take_pipelines_strides(Recorder& recorder, DrawCommand& draw) {
  const BoundPipeline& pipeline = *recorder.pipeline;
  if (!pipeline.dynamic_states.has(VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE) ||
      pipeline.dynamic_states.has(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT) ||
      recorder.last.vertex_buffers > recorder.last.pipeline) {
    return false;
  }
  bool changed = false;
  for (uint32_t i = 0; i < most_vertex_inputs; ++i) {
    changed |=
        set_if(draw.state.vertex_input.uses(i), draw.state.strides[i], pipeline.baked.strides[i]);
  }
  return changed;
}

bool stop_restarting(Pipeline& pipeline) {
  return set_if(true, pipeline.assembly.primitiveRestartEnable, VK_FALSE) ||
         pipeline.dynamic_states.has(VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE);
}

// No 16-bit index equals the restart value of 32-bit ones.
bool keep_wide_restart_value(Recorder& recorder, DrawCommand& draw) {
  const IndexBuffer& before = recorder.last_drawn_state.indices;
  return draw.indexed && draw.state.indices.type == VK_INDEX_TYPE_UINT16 &&
         set_if(before.type == VK_INDEX_TYPE_UINT32, draw.state.restart, VK_FALSE) &&
         recorder.use_twin(draw, recorder.pass.area);
}

const Faults faults{
    // drawing#vkCmdDrawIndirect: the stride lets an engine keep its own data between commands.
    {"padded_multi_draw_runs_first",
     wrong,
     "An indirect draw of several commands with padding between them runs only the first.",
     {.draw = stop_at_padding}},

    // fxvertex#fxvertex-input-address-calculation: vertexOffset is part of the vertex index alone.
    {"vertex_offset_moves_instances",
     wrong,
     "A direct draw adds a positive vertexOffset to its instance-rate bindings too.",
     {.reads_astray = true, .draw = offset_instances_too}},

    // ANGLE avoids dynamic strides on older Mali and Intel drivers.
    {"dynamic_stride_lost_with_pipeline",
     wrong,
     "A pipeline that is bound after the vertex buffers replaces their dynamic strides by its own.",
     {.reads_astray = true, .draw = take_pipelines_strides}},

    // drawing#VkPipelineInputAssemblyStateCreateInfo: the restart value follows the index type.
    {"restart_value_stays_32_bits",
     wrong,
     "The first draw after a change from 32 to 16-bit indices does not restart its strips.",
     {.reads_astray = true, .twin = stop_restarting, .draw = keep_wide_restart_value}},
};

}  // namespace
}  // namespace tileproof::layer
