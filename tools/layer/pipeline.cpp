#include "pipeline.h"

namespace tileproof::layer {
namespace {

// Calls `link(in the pipeline, in the state)` for each value.
template <class Link>
void link_state(Pipeline& pipeline, State& state, Link link) {
  link(pipeline.vertex_input, state.vertex_input);
  for (uint32_t i = 0; i < most_vertex_inputs; ++i) link(pipeline.strides[i], state.strides[i]);
  link(pipeline.assembly.topology, state.topology);
  link(pipeline.assembly.primitiveRestartEnable, state.restart);
  link(pipeline.viewport, state.viewport);
  link(pipeline.scissor, state.scissor);
  link(pipeline.sample_mask, state.sample_mask);
  link(pipeline.multisample.alphaToCoverageEnable, state.alpha_to_coverage);

  VkPipelineRasterizationStateCreateInfo& rasterization = pipeline.rasterization;
  link(rasterization.rasterizerDiscardEnable, state.rasterizer_discard);
  link(rasterization.cullMode, state.cull_mode);
  link(rasterization.frontFace, state.front_face);
  link(rasterization.lineWidth, state.line_width);
  link(rasterization.depthClampEnable, state.depth_clamp);
  link(rasterization.depthBiasEnable, state.depth_bias_enable);
  link(rasterization.depthBiasConstantFactor, state.depth_bias.constant);
  link(rasterization.depthBiasClamp, state.depth_bias.clamp);
  link(rasterization.depthBiasSlopeFactor, state.depth_bias.slope);

  VkPipelineDepthStencilStateCreateInfo& depth = pipeline.depth;
  link(depth.depthTestEnable, state.depth_test);
  link(depth.depthWriteEnable, state.depth_write);
  link(depth.depthCompareOp, state.depth_compare);
  link(depth.depthBoundsTestEnable, state.depth_bounds_test);
  link(depth.minDepthBounds, state.depth_bounds[0]);
  link(depth.maxDepthBounds, state.depth_bounds[1]);
  link(depth.stencilTestEnable, state.stencil_test);
  for (const bool front : {true, false}) {
    const auto side = [&](auto& faces) -> auto& { return front ? faces.front : faces.back; };
    link(side(depth).failOp, side(state.stencil_ops).fail);
    link(side(depth).passOp, side(state.stencil_ops).pass);
    link(side(depth).depthFailOp, side(state.stencil_ops).depth_fail);
    link(side(depth).compareOp, side(state.stencil_ops).compare);
    link(side(depth).compareMask, side(state.stencil_compare_mask));
    link(side(depth).writeMask, side(state.stencil_write_mask));
    link(side(depth).reference, side(state.stencil_reference));
  }

  for (int i = 0; i < 4; ++i) link(pipeline.blend_constants[i], state.blend_constants[i]);
  for (uint32_t i = 0; i < pipeline.blends.size() && i < most_colours; ++i) {
    VkPipelineColorBlendAttachmentState& blend = pipeline.blends[i];
    VkColorBlendEquationEXT& equation = state.blend_equations[i];
    link(blend.colorWriteMask, state.write_masks[i]);
    link(blend.blendEnable, state.blend_enables[i]);
    link(blend.srcColorBlendFactor, equation.srcColorBlendFactor);
    link(blend.dstColorBlendFactor, equation.dstColorBlendFactor);
    link(blend.colorBlendOp, equation.colorBlendOp);
    link(blend.srcAlphaBlendFactor, equation.srcAlphaBlendFactor);
    link(blend.dstAlphaBlendFactor, equation.dstAlphaBlendFactor);
    link(blend.alphaBlendOp, equation.alphaBlendOp);
  }
}

}  // namespace

State Pipeline::baked() {
  State state{};
  link_state(*this, state, [](const auto& own, auto& other) { other = own; });
  return state;
}

void Pipeline::bake(State state) {
  link_state(*this, state, [](auto& own, const auto& other) { own = other; });
}

Input Pipeline::input_read_by(const Instruction& instruction) const {
  if (instruction.op != Op::OpImageRead) return {};
  const Id image = instruction.operands[0];
  const Instruction type = fragment.definition(fragment.definition(image).type);
  if (type.op != Op::OpTypeImage || type.operands[1] != word(spv::Dim::SubpassData)) return {};
  const uint32_t index = fragment.image_slot(image, spv::Decoration::InputAttachmentIndex);
  // With dynamic rendering, an input without an index is the depth or stencil attachment.
  if (index == absent) return {depth_format};
  return index < inputs.size() ? inputs[index] : Input{};
}

bool Pipeline::writes(uint32_t colour) const {
  return colour < blends.size() &&
         (blends[colour].colorWriteMask ||
          dynamic_states.has(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT)) &&
         fragment.variable_at(spv::StorageClass::Output, locations[colour]);
}

bool Pipeline::blends_into(uint32_t colour) const {
  return blends[colour].blendEnable || dynamic_states.has(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT);
}

std::vector<Input> Pipeline::inputs_read() const {
  std::vector<Input> read;
  for (const Instruction& instruction : fragment.body) {
    if (const Input input = input_read_by(instruction); input.format) read.push_back(input);
  }
  std::ranges::sort(read, {}, &Input::index);
  return read;
}

bool Pipeline::reads_own_target() const {
  for (const Instruction& instruction : fragment.body) {
    if (writes(input_read_by(instruction).colour)) return true;
  }
  return false;
}

}  // namespace tileproof::layer
