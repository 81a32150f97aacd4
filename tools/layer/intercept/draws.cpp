// Draws and dispatches of every form, and the other commands of a pass.
#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

Registry<VkDeviceSize> buffer_sizes;

VkResult create_buffer(VkDevice handle, const VkBufferCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkBuffer* out) {
  const VkResult result = device_of(handle).CreateBuffer(handle, info, allocator, out);
  if (result == VK_SUCCESS) buffer_sizes[*out] = info->size;
  return result;
}

void bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
  Recorder& recorder = recorder_of(commands);
  if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
    recorder.pipeline = &pipeline_of(pipeline);
    recorder.pipeline_serial = recorder.pipeline->serial;
    if (recorder.pipeline_serial != recorder.serial_before_reset) recorder.serial_before_reset = 0;
    recorder.last.note(recorder.last.pipeline);
    ++recorder.of_pass.binds;
  }
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) recorder.compute_pipeline = pipeline;
  recorder.device.CmdBindPipeline(commands, point, pipeline);
}

void follow_draw(VkCommandBuffer commands, DrawCommand command) {
  Recorder& recorder = recorder_of(commands);
  const BoundPipeline& pipeline = *recorder.pipeline;
  const uint32_t vertices = command.indirect.buffer ? 1 : command.count * command.instances;
  const State state = command.state = effective_state(pipeline, recorder.commanded);
  fire(&Hooks::state, command.state);
  fire(&Hooks::draw, recorder, command);
  recorder.record(command, state);
  recorder.release_held_clear();

  recorder.last.note(recorder.last.draw);
  if (state.rasterizer_discard) recorder.last.note(recorder.last.unrasterized_draw);
  if (recorder.query) {
    recorder.query->samples = pipeline.samples;
    recorder.query->only_tested_depth = state.depth_test && !state.depth_write;
  }
  recorder.last_drawn_state = state;
  ++recorder.of_subpass.draws;
  recorder.of_subpass.wrote_depth |= state.writes_depth();
  recorder.of_subpass.last_drawn = &pipeline;
  ++recorder.of_pass.draws;
  recorder.of_pass.vertices += vertices;
  ++recorder.totals.draws;
  recorder.totals.read_own_target |= pipeline.reads_own_target;
  recorder.totals.read_multisampled_input |=
      pipeline.multisampled() && !pipeline.inputs_read.empty();
}

void draw(VkCommandBuffer commands, uint32_t vertices, uint32_t instances, uint32_t first_vertex,
          uint32_t first_instance) {
  follow_draw(commands, {false, vertices, instances, first_vertex, first_instance});
}

void draw_indexed(VkCommandBuffer commands, uint32_t indices, uint32_t instances,
                  uint32_t first_index, int32_t vertex_offset, uint32_t first_instance) {
  follow_draw(commands, {true, indices, instances, first_index, first_instance, vertex_offset});
}

template <bool indexed>
void draw_indirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, uint32_t draws,
                   uint32_t stride) {
  follow_draw(commands, {.indexed = indexed, .indirect = {buffer, offset, draws, stride}});
}

template <bool indexed>
void draw_counted(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                  VkBuffer count_buffer, VkDeviceSize count_offset, uint32_t most,
                  uint32_t stride) {
  follow_draw(commands, {.indexed = indexed,
                         .indirect = {buffer, offset, most, stride, count_buffer, count_offset},
                         .indirect_bytes = buffer_sizes[buffer]});
}

template <bool with_base>
void follow_dispatch(VkCommandBuffer commands, DispatchCommand command) {
  Recorder& recorder = recorder_of(commands);
  fire(&Hooks::dispatch, recorder, command);
  const auto& [groups, base, indirect, offset] = command;
  if (indirect) {
    recorder.device.CmdDispatchIndirect(commands, indirect, offset);
  } else if (with_base) {
    recorder.device.CmdDispatchBase(commands, base.width, base.height, base.depth, groups.width,
                                    groups.height, groups.depth);
  } else {
    recorder.device.CmdDispatch(commands, groups.width, groups.height, groups.depth);
  }
}

void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  follow_dispatch<false>(commands, {{x, y, z}});
}

void dispatch_base(VkCommandBuffer commands, uint32_t base_x, uint32_t base_y, uint32_t base_z,
                   uint32_t x, uint32_t y, uint32_t z) {
  follow_dispatch<true>(commands, {{x, y, z}, {base_x, base_y, base_z}});
}

void dispatch_indirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset) {
  follow_dispatch<false>(commands, {.indirect = buffer, .offset = offset});
}

void clear(VkCommandBuffer commands, uint32_t count, const VkClearAttachment* attachments,
           uint32_t rect_count, const VkClearRect* rects) {
  Recorder& recorder = recorder_of(commands);
  recorder.release_held_clear();
  ClearCommand command{{attachments, attachments + count}, {rects, rects + rect_count}};
  fire(&Hooks::clear, recorder, command);
  recorder.last.note(recorder.last.clear);
  for (const VkClearAttachment& target : command.attachments) {
    if (!(target.aspectMask & VK_IMAGE_ASPECT_STENCIL_BIT)) continue;
    recorder.last.note(recorder.last.stencil_clear);
    recorder.last_cleared_stencil = target.clearValue.depthStencil.stencil;
  }
  if (command.attachments.empty()) return;
  recorder.device.CmdClearAttachments(commands, command.attachments.size(),
                                      command.attachments.data(), command.rects.size(),
                                      command.rects.data());
}

void set_locations(VkCommandBuffer commands, const VkRenderingAttachmentLocationInfo* info) {
  Recorder& recorder = recorder_of(commands);
  recorder.release_held_clear();
  VkRenderingAttachmentLocationInfo edited = *info;
  std::vector<uint32_t> locations;
  if (const uint32_t* given = info->pColorAttachmentLocations) {
    locations.assign(given, given + info->colorAttachmentCount);
    fire(&Hooks::locations, locations);
    edited.pColorAttachmentLocations = locations.data();
  }
  recorder.device.CmdSetRenderingAttachmentLocations(commands, &edited);
}

const Intercepts intercepts{
    {"vkCreateBuffer", create_buffer},
    {"vkCmdBindPipeline", bind_pipeline},
    {"vkCmdDraw", draw},
    {"vkCmdDrawIndexed", draw_indexed},
    {"vkCmdDrawIndirect", draw_indirect<false>},
    {"vkCmdDrawIndexedIndirect", draw_indirect<true>},
    {"vkCmdDrawIndirectCount", draw_counted<false>},
    {"vkCmdDrawIndexedIndirectCount", draw_counted<true>},
    {"vkCmdDispatch", dispatch},
    {"vkCmdDispatchBase", dispatch_base},
    {"vkCmdDispatchIndirect", dispatch_indirect},
    {"vkCmdClearAttachments", clear},
    {"vkCmdSetRenderingAttachmentLocations", set_locations},
};

}  // namespace
}  // namespace tileproof::layer
