#include "gpu/draw_state.h"

#include <algorithm>

#include "gpu/translate.h"

namespace tileproof::gpu {
namespace {

bool uses_blend_constant(const Target& target) {
  return std::ranges::any_of(
      std::array{target.source, target.destination, target.source_alpha, target.destination_alpha},
      [](Factor each) { return each == Factor::constant || each == Factor::one_minus_constant; });
}

// A command can only choose among those of the pipeline's class.
Topology other_in_class(Topology topology) {
  using enum Topology;
  switch (topology) {
    case triangles: return triangle_strip;
    case triangle_strip:
    case triangle_fan: return triangles;
    case lines: return line_strip;
    case line_strip: return lines;
    case points: break;
  }
  return points;
}

void spoil_core(DrawState& state) {
  state.line_width = 5;
  state.bias = {8000, 0.125, 8};
  state.blend_constant = {0.875, 0.125, 0.75, 0.375};
  state.bounds = {0.875, 0.875};
  state.compare_masks = state.write_masks = {0, 0};
  state.references = {0x7e, 0x7e};
}

void spoil_extended(DrawState& state, const DrawState& model, const Capabilities& device) {
  const bool was_list = state.topology == Topology::triangles || state.topology == Topology::lines;
  state.cull = Cull::both;
  state.clockwise = !model.clockwise;
  state.topology = other_in_class(state.topology);
  state.restarts = was_list;
  state.discards = !model.discards;
  state.is_biased = !model.is_biased;
  state.tests_depth = !model.tests_depth;
  state.writes_depth = !model.writes_depth;
  state.tests_bounds = !model.tests_bounds && device.features.features.depthBounds;
  state.tests_stencil = !model.tests_stencil;
  state.depth_test = Compare::never;
  state.stencil_ops.fill({StencilOp::invert, StencilOp::zero, StencilOp::zero, Compare::never});
}

void spoil_third(DrawState& state, const DrawState& model, const Capabilities& device,
                 bool targets_can_blend) {
  state.clamps_depth = !model.clamps_depth && device.features.features.depthClamp;
  state.alpha_to_coverage = !model.alpha_to_coverage;
  state.sample_mask = 0;
  const Target first = model.targets.empty() ? Target{} : model.targets[0];
  const bool blends = first.op == BlendOp::off && targets_can_blend;
  std::ranges::fill(state.targets, Target{.mask = static_cast<uint8_t>(~first.mask & kAllChannels),
                                          .op = blends ? BlendOp::add : BlendOp::off,
                                          .source = Factor::zero,
                                          .source_alpha = Factor::zero});
}

}  // namespace

DrawState DrawState::of(const Draw& draw, Size target, Rect render_area,
                        std::vector<Target> targets) {
  const DepthState& depth = draw.depth;
  DrawState state{.viewport = draw.viewport_in(target),
                  .scissor = draw.scissor.value_or(render_area),
                  .line_width = static_cast<float>(draw.line_width),
                  .bias = {depth.constant_bias, depth.bias_clamp, depth.slope_bias},
                  .bounds = depth.bounds.value_or(std::array<float, 2>{}),
                  .cull = draw.cull,
                  .clockwise = draw.clockwise,
                  .topology = draw.mesh->topology,
                  .restarts = !draw.mesh->restarts.empty(),
                  .discards = draw.rasterizer_discard,
                  .is_biased = depth.is_biased(),
                  .tests_depth = depth.test.has_value(),
                  .writes_depth = depth.write,
                  .tests_bounds = depth.bounds.has_value(),
                  .tests_stencil = draw.stencil.has_value(),
                  .depth_test = depth.test.value_or(Compare::always),
                  .clamps_depth = depth.clamp,
                  .alpha_to_coverage = draw.alpha_to_coverage,
                  .sample_mask = draw.sample_mask == kAllSamples ? UINT32_MAX : draw.sample_mask,
                  .targets = std::move(targets)};
  if (std::ranges::any_of(state.targets, uses_blend_constant))
    state.blend_constant = draw.blend_constant;
  const StencilState front = draw.stencil.value_or(StencilState{});
  for (size_t face = 0; face < 2; ++face) {
    const StencilState own = face == 0 ? front : draw.back_stencil.value_or(front);
    state.compare_masks[face] = own.compare_mask;
    state.write_masks[face] = own.writes() ? own.write_mask : 0;
    state.references[face] = own.reference;
    state.stencil_ops[face] = {own.on_fail, own.on_pass, own.on_depth_fail, own.test};
  }
  return state;
}

std::vector<VkDynamicState> dynamic_states_of(way::State level, bool has_targets) {
  std::vector<VkDynamicState> all;
  const auto add = [&](bool applies, std::initializer_list<VkDynamicState> more) {
    if (applies) all.insert(all.end(), more);
  };
  const bool is_third = level == way::State::extended_state3;
  add(level != way::State::static_state && !sets_extended_state(level),
      {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR});
  add(sets_core_state(level),
      {VK_DYNAMIC_STATE_LINE_WIDTH, VK_DYNAMIC_STATE_DEPTH_BIAS, VK_DYNAMIC_STATE_BLEND_CONSTANTS,
       VK_DYNAMIC_STATE_DEPTH_BOUNDS, VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK,
       VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, VK_DYNAMIC_STATE_STENCIL_REFERENCE});
  add(sets_extended_state(level),
      {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT,
       VK_DYNAMIC_STATE_CULL_MODE, VK_DYNAMIC_STATE_FRONT_FACE, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY,
       VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE,
       VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE, VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE,
       VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE,
       VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, VK_DYNAMIC_STATE_DEPTH_COMPARE_OP,
       VK_DYNAMIC_STATE_STENCIL_OP});
  add(level == way::State::extended_state, {VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE});
  add(is_third, {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT,
                 VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT, VK_DYNAMIC_STATE_SAMPLE_MASK_EXT});
  add(is_third && has_targets,
      {VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT,
       VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT});
  return all;
}

DrawState held_in_pipeline(DrawState state, const DrawState& model, way::State level,
                           const Capabilities& device, bool targets_can_blend) {
  if (level == way::State::static_state) return state;
  state.viewport = {{1, 2, 3, 4}, false, 0.5, 0.5};
  state.scissor = {1, 2, 3, 4};
  if (sets_core_state(level)) spoil_core(state);
  if (sets_extended_state(level)) spoil_extended(state, model, device);
  if (level == way::State::extended_state3) spoil_third(state, model, device, targets_can_blend);
  return state;
}

VkPipelineColorBlendAttachmentState blend_state(const Target& target) {
  return {target.op != BlendOp::off,      to_vulkan(target.source),
          to_vulkan(target.destination),  to_vulkan(target.op),
          to_vulkan(target.source_alpha), to_vulkan(target.destination_alpha),
          to_vulkan(target.op),           target.mask};
}

VkFrontFace front_face_of(const DrawState& state) {
  return state.clockwise ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE;
}

}  // namespace tileproof::gpu
