#pragma once

#include "gpu/capabilities.h"
#include "plan/draw.h"
#include "plan/ways.h"

namespace tileproof::gpu {

// All of a draw's state that can be in its pipeline or be set by a command.
struct DrawState {
  // The front face's, and then the back's.
  using ByFace = std::array<uint32_t, 2>;
  struct StencilOps {
    StencilOp on_fail = StencilOp::keep;
    StencilOp on_pass = StencilOp::keep;
    StencilOp on_depth_fail = StencilOp::keep;
    Compare test = Compare::always;
    bool operator==(const StencilOps&) const = default;
  };

  Viewport viewport;
  Rect scissor;

  // Vulkan 1.0 has commands for these,
  float line_width = 1;
  std::array<float, 3> bias{};  // Constant, clamp and slope.
  std::array<float, 4> blend_constant{};
  std::array<float, 2> bounds{};
  ByFace compare_masks{};
  ByFace write_masks{};
  ByFace references{};

  // 1.3 for these,
  Cull cull = Cull::none;
  bool clockwise = false;
  Topology topology = Topology::triangles;
  bool restarts = false;
  bool discards = false;
  bool is_biased = false;
  bool tests_depth = false;
  bool writes_depth = false;
  bool tests_bounds = false;
  bool tests_stencil = false;
  Compare depth_test = Compare::always;
  std::array<StencilOps, 2> stencil_ops;

  // and VK_EXT_extended_dynamic_state3 for these.
  bool clamps_depth = false;
  bool alpha_to_coverage = false;
  uint32_t sample_mask = UINT32_MAX;
  std::vector<Target> targets;  // One for each colour attachment of the subpass.

  static DrawState of(const Draw& draw, Size target, Rect render_area, std::vector<Target> targets);
  bool operator==(const DrawState&) const = default;
};

// These take any way of giving state but `mixed_state`, which is two others in turn.
inline bool sets_core_state(way::State level) { return level >= way::State::dynamic_state; }
inline bool sets_extended_state(way::State level) { return level >= way::State::extended_state; }
std::vector<VkDynamicState> dynamic_states_of(way::State level, bool has_targets);

// What a pipeline holds. Where a command sets a value, the pipeline has one that would spoil the
// picture; a switch is the opposite of `model`'s, so that draws like it can share the pipeline.
DrawState held_in_pipeline(DrawState state, const DrawState& model, way::State level,
                           const Capabilities& device, bool targets_can_blend);

VkPipelineColorBlendAttachmentState blend_state(const Target& target);
VkFrontFace front_face_of(const DrawState& state);

}  // namespace tileproof::gpu
