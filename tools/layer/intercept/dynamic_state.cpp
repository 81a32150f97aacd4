// Commands that set state or bind vertices. They pass unchanged: faults strike at the draw.
#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

// Passes the command on, and returns the state that it is to change.
template <auto command, class... Arguments>
State& pass_on(VkDynamicState name, VkCommandBuffer commands, Arguments... arguments) {
  Recorder& recorder = recorder_of(commands);
  recorder.last.note(recorder.last.state[name]);
  (recorder.device.*command)(commands, arguments...);
  return recorder.commanded;
}

template <class T>
void assign(Faces<T>& faces, VkStencilFaceFlags mask, T value) {
  if (mask & VK_STENCIL_FACE_FRONT_BIT) faces.front = value;
  if (mask & VK_STENCIL_FACE_BACK_BIT) faces.back = value;
}

template <VkDynamicState name, auto command, auto member, class T>
void set_plain(VkCommandBuffer commands, T value) {
  pass_on<command>(name, commands, value).*member = value;
}

template <VkDynamicState name, auto command, auto member, class>
void set_faces(VkCommandBuffer commands, VkStencilFaceFlags mask, uint32_t value) {
  assign(pass_on<command>(name, commands, mask, value).*member, mask, value);
}

template <VkDynamicState name, auto command, auto member, class Array>
void set_colours(VkCommandBuffer commands, uint32_t first, uint32_t count,
                 const std::remove_extent_t<Array>* values) {
  State& state = pass_on<command>(name, commands, first, count, values);
  for (uint32_t i = 0; i < count && first + i < most_colours; ++i) {
    (state.*member)[first + i] = values[i];
  }
}

template <VkDynamicState name, auto command, auto member, class T>
void set_from_first(VkCommandBuffer commands, uint32_t first, uint32_t count, const T* values) {
  State& state = pass_on<command>(name, commands, first, count, values);
  if (first == 0) state.*member = values[0];
}

template <VkDynamicState name, auto command, auto member, class T>
void set_with_count(VkCommandBuffer commands, uint32_t count, const T* values) {
  pass_on<command>(name, commands, count, values).*member = values[0];
}

void set_depth_bias(VkCommandBuffer commands, float constant, float clamp, float slope) {
  pass_on<&Device::CmdSetDepthBias>(VK_DYNAMIC_STATE_DEPTH_BIAS, commands, constant, clamp, slope)
      .depth_bias = {constant, clamp, slope};
}

void set_depth_bounds(VkCommandBuffer commands, float least, float most) {
  State& state =
      pass_on<&Device::CmdSetDepthBounds>(VK_DYNAMIC_STATE_DEPTH_BOUNDS, commands, least, most);
  state.depth_bounds[0] = least;
  state.depth_bounds[1] = most;
}

void set_stencil_ops(VkCommandBuffer commands, VkStencilFaceFlags mask, VkStencilOp fail,
                     VkStencilOp pass, VkStencilOp depth_fail, VkCompareOp compare) {
  State& state = pass_on<&Device::CmdSetStencilOp>(VK_DYNAMIC_STATE_STENCIL_OP, commands, mask,
                                                   fail, pass, depth_fail, compare);
  assign(state.stencil_ops, mask, {fail, pass, depth_fail, compare});
}

void set_blend_constants(VkCommandBuffer commands, const float* constants) {
  State& state =
      pass_on<&Device::CmdSetBlendConstants>(VK_DYNAMIC_STATE_BLEND_CONSTANTS, commands, constants);
  std::copy_n(constants, 4, state.blend_constants);
}

void set_sample_mask(VkCommandBuffer commands, VkSampleCountFlagBits samples,
                     const VkSampleMask* mask) {
  pass_on<&Device::CmdSetSampleMaskEXT>(VK_DYNAMIC_STATE_SAMPLE_MASK_EXT, commands, samples, mask)
      .sample_mask = mask ? *mask : ~0U;
}

void set_vertex_input(VkCommandBuffer commands, uint32_t binding_count,
                      const VkVertexInputBindingDescription2EXT* bindings, uint32_t attribute_count,
                      const VkVertexInputAttributeDescription2EXT* attributes) {
  State& state =
      pass_on<&Device::CmdSetVertexInputEXT>(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, commands,
                                             binding_count, bindings, attribute_count, attributes);
  state.vertex_input = describe_vertex_input(std::span(bindings, binding_count),
                                             std::span(attributes, attribute_count), state.strides);
}

void note_vertex_buffers(Recorder& recorder, uint32_t first, uint32_t count,
                         const VkBuffer* buffers, const VkDeviceSize* offsets,
                         const VkDeviceSize* sizes, const VkDeviceSize* strides) {
  recorder.last.note(recorder.last.vertex_buffers);
  State& state = recorder.commanded;
  for (uint32_t i = 0; i < count && first + i < most_vertex_inputs; ++i) {
    state.vertex_buffers[first + i] = {buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE};
    if (strides) state.strides[first + i] = strides[i];
  }
}

void bind_vertices(VkCommandBuffer commands, uint32_t first, uint32_t count,
                   const VkBuffer* buffers, const VkDeviceSize* offsets) {
  note_vertex_buffers(recorder_of(commands), first, count, buffers, offsets, nullptr, nullptr);
  device_of(commands).CmdBindVertexBuffers(commands, first, count, buffers, offsets);
}

void bind_vertices2(VkCommandBuffer commands, uint32_t first, uint32_t count,
                    const VkBuffer* buffers, const VkDeviceSize* offsets, const VkDeviceSize* sizes,
                    const VkDeviceSize* strides) {
  note_vertex_buffers(recorder_of(commands), first, count, buffers, offsets, sizes, strides);
  device_of(commands).CmdBindVertexBuffers2(commands, first, count, buffers, offsets, sizes,
                                            strides);
}

void note_indices(Recorder& recorder, BufferRange range, VkIndexType type) {
  recorder.last.note(recorder.last.index_buffer);
  recorder.commanded.indices = {range, type};
}

void bind_indices(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                  VkIndexType type) {
  note_indices(recorder_of(commands), {buffer, offset, VK_WHOLE_SIZE}, type);
  device_of(commands).CmdBindIndexBuffer(commands, buffer, offset, type);
}

void bind_indices2(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                   VkDeviceSize size, VkIndexType type) {
  note_indices(recorder_of(commands), {buffer, offset, size}, type);
  device_of(commands).CmdBindIndexBuffer2(commands, buffer, offset, size, type);
}

#define SETTER(kind, name, command, member)                                             \
  {"vk" #command, set_##kind<VK_DYNAMIC_STATE_##name, &Device::command, &State::member, \
                             decltype(State::member)>},
#define PLAIN(...) SETTER(plain, __VA_ARGS__)
#define FACES(...) SETTER(faces, __VA_ARGS__)
#define COLOURS(...) SETTER(colours, __VA_ARGS__)
// clang-format off
const Intercepts intercepts{
    {"vkCmdSetDepthBias", set_depth_bias},
    {"vkCmdSetDepthBounds", set_depth_bounds},
    {"vkCmdSetStencilOp", set_stencil_ops},
    {"vkCmdSetBlendConstants", set_blend_constants},
    {"vkCmdSetSampleMaskEXT", set_sample_mask},
    {"vkCmdSetVertexInputEXT", set_vertex_input},
    {"vkCmdBindVertexBuffers", bind_vertices},
    {"vkCmdBindVertexBuffers2", bind_vertices2},
    {"vkCmdBindIndexBuffer", bind_indices},
    {"vkCmdBindIndexBuffer2", bind_indices2},
    SETTER(from_first, VIEWPORT, CmdSetViewport, viewport)
    SETTER(from_first, SCISSOR, CmdSetScissor, scissor)
    SETTER(with_count, VIEWPORT, CmdSetViewportWithCount, viewport)
    SETTER(with_count, SCISSOR, CmdSetScissorWithCount, scissor)
    TILEPROOF_PLAIN_STATES(PLAIN)
    TILEPROOF_FACE_STATES(FACES)
    TILEPROOF_COLOUR_STATES(COLOURS)
};
// clang-format on
#undef COLOURS
#undef FACES
#undef PLAIN
#undef SETTER

}  // namespace
}  // namespace tileproof::layer
