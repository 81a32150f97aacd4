// What a draw depends on, whether its pipeline holds it or a command set it.
#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <vector>

namespace tileproof::layer {

struct BoundPipeline;
struct Device;

constexpr uint32_t most_colours = 8;
constexpr uint32_t most_vertex_inputs = 32;

template <class T>
struct Faces {
  T front;
  T back;
  bool operator==(const Faces&) const = default;
};

struct StencilOps {
  VkStencilOp fail;
  VkStencilOp pass;
  VkStencilOp depth_fail;
  VkCompareOp compare;
};

struct DepthBias {
  float constant;
  float clamp;
  float slope;
};

struct VertexInput {
  uint32_t used_bindings;  // One bit each.
  uint32_t per_instance;   // The same.
  uint32_t attribute_count;
  VkVertexInputAttributeDescription attribute_list[most_vertex_inputs];

  bool uses(uint32_t binding) const { return used_bindings >> binding & 1; }
  std::span<VkVertexInputAttributeDescription> attributes() {
    return {attribute_list, attribute_count};
  }
};

// From a pipeline's descriptions or a command's. Also fills in `strides`.
template <class Bindings, class Attributes>
VertexInput describe_vertex_input(Bindings bindings, Attributes attributes,
                                  std::span<uint32_t, most_vertex_inputs> strides) {
  VertexInput input{};
  for (const auto& given : bindings) {
    if (given.binding >= most_vertex_inputs) continue;
    input.used_bindings |= 1U << given.binding;
    if (given.inputRate == VK_VERTEX_INPUT_RATE_INSTANCE) input.per_instance |= 1U << given.binding;
    strides[given.binding] = given.stride;
  }
  for (const auto& given : attributes) {
    if (input.attribute_count == most_vertex_inputs) break;
    input.attribute_list[input.attribute_count++] = {given.location, given.binding, given.format,
                                                     given.offset};
  }
  return input;
}

struct BufferRange {
  VkBuffer buffer;
  VkDeviceSize offset;
  VkDeviceSize size;
};

struct IndexBuffer {
  BufferRange range;
  VkIndexType type;
};

// Only the first viewport and scissor are followed.
struct State {
  BufferRange vertex_buffers[most_vertex_inputs];
  IndexBuffer indices;
  VertexInput vertex_input;
  uint32_t strides[most_vertex_inputs];
  VkPrimitiveTopology topology;
  VkBool32 restart;

  VkViewport viewport;
  VkRect2D scissor;
  VkBool32 rasterizer_discard;
  VkCullModeFlags cull_mode;
  VkFrontFace front_face;
  float line_width;
  VkBool32 depth_clamp;
  VkBool32 depth_bias_enable;
  DepthBias depth_bias;
  VkSampleMask sample_mask;
  VkBool32 alpha_to_coverage;

  VkBool32 depth_test;
  VkBool32 depth_write;
  VkCompareOp depth_compare;
  VkBool32 depth_bounds_test;
  float depth_bounds[2];
  VkBool32 stencil_test;
  Faces<StencilOps> stencil_ops;
  Faces<uint32_t> stencil_compare_mask;
  Faces<uint32_t> stencil_write_mask;
  Faces<uint32_t> stencil_reference;

  VkColorComponentFlags write_masks[most_colours];
  VkBool32 blend_enables[most_colours];
  VkColorBlendEquationEXT blend_equations[most_colours];
  float blend_constants[4];

  bool writes_depth() const { return depth_test && depth_write; }
};

// The state that a command sets from one argument. X(VkDynamicState, command, member)
#define TILEPROOF_PLAIN_STATES(X)                                                    \
  X(PRIMITIVE_TOPOLOGY, CmdSetPrimitiveTopology, topology)                           \
  X(PRIMITIVE_RESTART_ENABLE, CmdSetPrimitiveRestartEnable, restart)                 \
  X(RASTERIZER_DISCARD_ENABLE, CmdSetRasterizerDiscardEnable, rasterizer_discard)    \
  X(CULL_MODE, CmdSetCullMode, cull_mode)                                            \
  X(FRONT_FACE, CmdSetFrontFace, front_face)                                         \
  X(LINE_WIDTH, CmdSetLineWidth, line_width)                                         \
  X(DEPTH_CLAMP_ENABLE_EXT, CmdSetDepthClampEnableEXT, depth_clamp)                  \
  X(DEPTH_BIAS_ENABLE, CmdSetDepthBiasEnable, depth_bias_enable)                     \
  X(ALPHA_TO_COVERAGE_ENABLE_EXT, CmdSetAlphaToCoverageEnableEXT, alpha_to_coverage) \
  X(DEPTH_TEST_ENABLE, CmdSetDepthTestEnable, depth_test)                            \
  X(DEPTH_WRITE_ENABLE, CmdSetDepthWriteEnable, depth_write)                         \
  X(DEPTH_COMPARE_OP, CmdSetDepthCompareOp, depth_compare)                           \
  X(DEPTH_BOUNDS_TEST_ENABLE, CmdSetDepthBoundsTestEnable, depth_bounds_test)        \
  X(STENCIL_TEST_ENABLE, CmdSetStencilTestEnable, stencil_test)

// The same with a face mask before it.
#define TILEPROOF_FACE_STATES(X)                                          \
  X(STENCIL_COMPARE_MASK, CmdSetStencilCompareMask, stencil_compare_mask) \
  X(STENCIL_WRITE_MASK, CmdSetStencilWriteMask, stencil_write_mask)       \
  X(STENCIL_REFERENCE, CmdSetStencilReference, stencil_reference)

// The same with a value for each colour attachment.
#define TILEPROOF_COLOUR_STATES(X)                                    \
  X(COLOR_WRITE_MASK_EXT, CmdSetColorWriteMaskEXT, write_masks)       \
  X(COLOR_BLEND_ENABLE_EXT, CmdSetColorBlendEnableEXT, blend_enables) \
  X(COLOR_BLEND_EQUATION_EXT, CmdSetColorBlendEquationEXT, blend_equations)

struct DynamicStates {
  std::vector<VkDynamicState> listed;

  bool has(VkDynamicState state) const;
  bool has_viewport() const;  // With or without its count.
  bool has_scissor() const;
};

// The pipeline's static state, and for the rest what commands have set.
State effective_state(const BoundPipeline& pipeline, const State& commanded);

// Records the commands that turn `from` into `to`, as far as the pipeline's state is dynamic.
void change_state(const Device& device, VkCommandBuffer commands, const BoundPipeline& pipeline,
                  const State& from, const State& to);

}  // namespace tileproof::layer
