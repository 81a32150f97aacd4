#include "state.h"

#include <cstddef>
#include <cstring>

#include "bound_pipeline.h"
#include "driver.h"

namespace tileproof::layer {
namespace {

struct Setting {
  const Device& device;
  VkCommandBuffer commands;
  const BoundPipeline& pipeline;
  const State& state;

  bool dynamic(VkDynamicState name) const { return pipeline.dynamic_states.has(name); }
};

void bind_vertex_buffers(const Setting& to) {
  const bool with_strides = to.dynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE);
  for (uint32_t i = 0; i < most_vertex_inputs; ++i) {
    const auto& [buffer, offset, size] = to.state.vertex_buffers[i];
    const VkDeviceSize stride = to.state.strides[i];
    if (!buffer || !to.state.vertex_input.uses(i)) continue;
    if (with_strides || size != VK_WHOLE_SIZE) {
      to.device.CmdBindVertexBuffers2(to.commands, i, 1, &buffer, &offset,
                                      size == VK_WHOLE_SIZE ? nullptr : &size,
                                      with_strides ? &stride : nullptr);
    } else {
      to.device.CmdBindVertexBuffers(to.commands, i, 1, &buffer, &offset);
    }
  }
}

void bind_indices(const Setting& to) {
  const auto& [buffer, offset, size] = to.state.indices.range;
  const VkIndexType type = to.state.indices.type;
  if (size == VK_WHOLE_SIZE) return to.device.CmdBindIndexBuffer(to.commands, buffer, offset, type);
  to.device.CmdBindIndexBuffer2(to.commands, buffer, offset, size, type);
}

void set_vertex_input(const Setting& to) {
  VertexInput input = to.state.vertex_input;
  std::vector<VkVertexInputBindingDescription2EXT> bindings;
  for (uint32_t i = 0; i < most_vertex_inputs; ++i) {
    if (!input.uses(i)) continue;
    bindings.push_back({VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT, nullptr, i,
                        to.state.strides[i],
                        static_cast<VkVertexInputRate>(input.per_instance >> i & 1), 1});
  }
  std::vector<VkVertexInputAttributeDescription2EXT> attributes;
  for (const auto& [location, binding, format, offset] : input.attributes()) {
    attributes.push_back({VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, nullptr,
                          location, binding, format, offset});
  }
  to.device.CmdSetVertexInputEXT(to.commands, bindings.size(), bindings.data(), attributes.size(),
                                 attributes.data());
}

void set_strides(const Setting& to) {
  if (to.dynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT)) return set_vertex_input(to);
  bind_vertex_buffers(to);
}

void set_viewport(const Setting& to) {
  if (to.dynamic(VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT)) {
    return to.device.CmdSetViewportWithCount(to.commands, 1, &to.state.viewport);
  }
  to.device.CmdSetViewport(to.commands, 0, 1, &to.state.viewport);
}

void set_scissor(const Setting& to) {
  if (to.dynamic(VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT)) {
    return to.device.CmdSetScissorWithCount(to.commands, 1, &to.state.scissor);
  }
  to.device.CmdSetScissor(to.commands, 0, 1, &to.state.scissor);
}

void set_depth_bias(const Setting& to) {
  const auto [constant, clamp, slope] = to.state.depth_bias;
  to.device.CmdSetDepthBias(to.commands, constant, clamp, slope);
}

void set_sample_mask(const Setting& to) {
  to.device.CmdSetSampleMaskEXT(to.commands, to.pipeline.samples, &to.state.sample_mask);
}

void set_depth_bounds(const Setting& to) {
  to.device.CmdSetDepthBounds(to.commands, to.state.depth_bounds[0], to.state.depth_bounds[1]);
}

void set_stencil_ops(const Setting& to) {
  const auto set = [&](VkStencilFaceFlags face, StencilOps ops) {
    to.device.CmdSetStencilOp(to.commands, face, ops.fail, ops.pass, ops.depth_fail, ops.compare);
  };
  set(VK_STENCIL_FACE_FRONT_BIT, to.state.stencil_ops.front);
  set(VK_STENCIL_FACE_BACK_BIT, to.state.stencil_ops.back);
}

void set_blend_constants(const Setting& to) {
  to.device.CmdSetBlendConstants(to.commands, to.state.blend_constants);
}

template <auto command, auto member>
void set_plain(const Setting& to) {
  (to.device.*command)(to.commands, to.state.*member);
}

template <auto command, auto member>
void set_faces(const Setting& to) {
  (to.device.*command)(to.commands, VK_STENCIL_FACE_FRONT_BIT, (to.state.*member).front);
  (to.device.*command)(to.commands, VK_STENCIL_FACE_BACK_BIT, (to.state.*member).back);
}

template <auto command, auto member>
void set_colours(const Setting& to) {
  if (to.pipeline.colours == 0) return;
  (to.device.*command)(to.commands, 0, to.pipeline.colours, to.state.*member);
}

// Buffers are never part of a pipeline.
constexpr VkDynamicState always = VK_DYNAMIC_STATE_MAX_ENUM;

// A member of State. It is dynamic under either name.
struct Piece {
  size_t offset;
  size_t size;
  void (*set)(const Setting&);
  VkDynamicState name;
  VkDynamicState other_name = name;

  bool is_dynamic(const DynamicStates& states) const {
    return name == always || states.has(name) || states.has(other_name);
  }
  const char* in(const State& state) const {
    return reinterpret_cast<const char*>(&state) + offset;
  }
};

#define AT(member) offsetof(State, member), sizeof(State::member)
#define PIECE(kind, name, command, member) \
  {AT(member), set_##kind<&Device::command, &State::member>, VK_DYNAMIC_STATE_##name},
#define PLAIN(...) PIECE(plain, __VA_ARGS__)
#define FACES(...) PIECE(faces, __VA_ARGS__)
#define COLOURS(...) PIECE(colours, __VA_ARGS__)
constexpr Piece pieces[] = {
    {AT(vertex_buffers), bind_vertex_buffers, always},
    {AT(indices), bind_indices, always},
    {AT(vertex_input), set_vertex_input, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT},
    {AT(strides), set_strides, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT,
     VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE},
    {AT(viewport), set_viewport, VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT},
    {AT(scissor), set_scissor, VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT},
    {AT(depth_bias), set_depth_bias, VK_DYNAMIC_STATE_DEPTH_BIAS},
    {AT(sample_mask), set_sample_mask, VK_DYNAMIC_STATE_SAMPLE_MASK_EXT},
    {AT(depth_bounds), set_depth_bounds, VK_DYNAMIC_STATE_DEPTH_BOUNDS},
    {AT(stencil_ops), set_stencil_ops, VK_DYNAMIC_STATE_STENCIL_OP},
    {AT(blend_constants), set_blend_constants, VK_DYNAMIC_STATE_BLEND_CONSTANTS},
    TILEPROOF_PLAIN_STATES(PLAIN) TILEPROOF_FACE_STATES(FACES) TILEPROOF_COLOUR_STATES(COLOURS)};
#undef COLOURS
#undef FACES
#undef PLAIN
#undef PIECE
#undef AT

}  // namespace

bool DynamicStates::has(VkDynamicState state) const {
  return std::ranges::find(listed, state) != listed.end();
}

bool DynamicStates::has_viewport() const {
  return has(VK_DYNAMIC_STATE_VIEWPORT) || has(VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT);
}

bool DynamicStates::has_scissor() const {
  return has(VK_DYNAMIC_STATE_SCISSOR) || has(VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT);
}

State effective_state(const BoundPipeline& pipeline, const State& commanded) {
  State state = pipeline.baked;
  for (const Piece& piece : pieces) {
    if (!piece.is_dynamic(pipeline.dynamic_states)) continue;
    std::memcpy(reinterpret_cast<char*>(&state) + piece.offset, piece.in(commanded), piece.size);
  }
  return state;
}

void change_state(const Device& device, VkCommandBuffer commands, const BoundPipeline& pipeline,
                  const State& from, const State& to) {
  for (const Piece& piece : pieces) {
    if (std::memcmp(piece.in(from), piece.in(to), piece.size) != 0 &&
        piece.is_dynamic(pipeline.dynamic_states)) {
      piece.set({device, commands, pipeline, to});
    }
  }
}

}  // namespace tileproof::layer
