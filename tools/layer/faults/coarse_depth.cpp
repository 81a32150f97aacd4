// Low-resolution depth culling, as Mesa's page on Adreno's LRZ describes it, with one rule left
// out. The model is kept for each pixel and in draw order, so it harms only what that rule
// protects.
#include <bit>

#include "bins.h"
#include "fault.h"
#include "pipeline.h"
#include "recorder.h"

namespace tileproof::layer {
namespace {

using enum Kind;

enum class Slip { tests_old_direction, outlives_reversal, discard, stencil, outlives_clear };

int direction_of(VkCompareOp op) {
  if (op == VK_COMPARE_OP_LESS || op == VK_COMPARE_OP_LESS_OR_EQUAL) return -1;
  return op == VK_COMPARE_OP_GREATER || op == VK_COMPARE_OP_GREATER_OR_EQUAL ? 1 : 0;
}

// Nearness runs from 1 to 2 in either direction, so 0 is no occluder. The rule's four lanes are the
// row length, nearness at depth 0, its slope, and 1 if the draw occludes.
bool add_culling(Pipeline& pipeline) {
  Shader& shader = pipeline.fragment;
  const bool may_test = pipeline.depth.depthTestEnable ||
                        pipeline.dynamic_states.has(VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE);
  if (shader.body.empty() || !may_test || pipeline.multisampled() || pipeline.view_mask ||
      shader.has_mode(spv::ExecutionMode::DepthReplacing)) {
    return false;
  }
  constexpr float two_steps_of_d16 = 2.0F / 65535;
  const Id vec4 = shader.vector_of(shader.float_type(), 4);
  const Id nearest = shader.add_buffer(shader.float_type(), pipeline.own_set, coarse_depth_binding);
  const Id rules = shader.add_buffer(vec4, pipeline.own_set, coarse_rule_binding);

  Code code(shader);
  const Value rule = code.load_element(rules, shader.integer(0));
  const Value pixel = code.pixel();
  const Value row = code.emit(Op::OpConvertFToU, shader.uint_type(), {code.lane(rule, 0).id});
  const Value place = code.binary(Op::OpIAdd, code.binary(Op::OpIMul, code.lane(pixel, 1), row),
                                  code.lane(pixel, 0));
  const Value depth = code.lane(code.load(shader.built_in(spv::BuiltIn::FragCoord, vec4)), 2);
  const Value nearness =
      code.glsl(GLSLstd450Fma, depth, {code.lane(rule, 2).id, code.lane(rule, 1).id});
  const Value occluder = code.load_element(nearest, place);
  const Value occludes = code.binary(Op::OpFMul, nearness, code.lane(rule, 3));
  code.store(code.element(nearest, place), code.glsl(GLSLstd450FMax, occluder, {occludes.id}));
  const Value hidden = code.compare(Op::OpFOrdLessThan,
                                    code.binary(Op::OpFAdd, nearness, two_steps_of_d16), occluder);
  shader.discard_first_if(code, hidden);
  return true;
}

void cull(Recorder& recorder, DrawCommand& draw, bool occludes) {
  const State& state = draw.state;
  if (state.depth_bias_enable || state.depth_clamp || state.alpha_to_coverage) return;
  if (!recorder.use_twin(draw, recorder.pass.area)) return;
  CoarseDepth& coarse = recorder.of_pass.coarse_depth;
  const int width = right_of(recorder.pass.area);
  if (!coarse.nearest.handle) {
    coarse.nearest = recorder.pass_buffer(sizeof(float) * width * bottom_of(recorder.pass.area));
  }
  const std::array<float, 4> rule{static_cast<float>(width), coarse.direction > 0 ? 1.0F : 2.0F,
                                  static_cast<float>(coarse.direction), occludes ? 1.0F : 0.0F};
  recorder.use_buffer(coarse_depth_binding, coarse.nearest.handle);
  recorder.use_constants(coarse_rule_binding, std::bit_cast<std::array<uint32_t, 4>>(rule));
}

bool tests_stencil(const State& state) {
  return state.stencil_test && (state.stencil_ops.front.compare != VK_COMPARE_OP_ALWAYS ||
                                state.stencil_ops.back.compare != VK_COMPARE_OP_ALWAYS);
}

bool hidden_fragments_matter(const State& state) {
  return state.stencil_test &&
         (state.stencil_ops.front.fail || state.stencil_ops.front.depth_fail ||
          state.stencil_ops.back.fail || state.stencil_ops.back.depth_fail);
}

template <Slip slip>
bool follow_draw(Recorder& recorder, DrawCommand& draw) {
  const BoundPipeline& pipeline = *recorder.pipeline;
  const State& state = draw.state;
  CoarseDepth& coarse = recorder.of_pass.coarse_depth;
  if (!coarse.valid || !state.depth_test || pipeline.multisampled() ||
      recorder.subpass().depth == unused || !is_binned(recorder.pass) ||
      state.depth_compare == VK_COMPARE_OP_EQUAL || state.depth_compare == VK_COMPARE_OP_NEVER) {
    return false;
  }
  const int direction = direction_of(state.depth_compare);
  if (coarse.direction == 0 && state.writes_depth()) {
    coarse.direction = direction;
    coarse.attachment = recorder.subpass().depth;
  }
  if (coarse.direction == 0 || coarse.attachment != recorder.subpass().depth) return false;

  if (direction != coarse.direction) {
    if (slip == Slip::tests_old_direction && direction != 0) {
      cull(recorder, draw, false);
      return true;
    }
    if (slip == Slip::outlives_reversal) return state.writes_depth();
    coarse.valid = !state.writes_depth();
    return false;
  }
  if (hidden_fragments_matter(state)) return false;
  const bool occludes = state.writes_depth() && !state.depth_bounds_test &&
                        (!pipeline.discards || slip == Slip::discard) &&
                        (!tests_stencil(state) || slip == Slip::stencil);
  cull(recorder, draw, occludes);
  return occludes && (pipeline.discards || tests_stencil(state));
}

template <Slip slip>
bool follow_clear(Recorder& recorder, ClearCommand& clear) {
  CoarseDepth& coarse = recorder.of_pass.coarse_depth;
  for (const VkClearAttachment& target : clear.attachments) {
    if (!(target.aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT) || coarse.direction == 0) continue;
    if (slip == Slip::outlives_clear) return coarse.valid;
    coarse.valid = false;
  }
  return false;
}

template <Slip slip>
constexpr Hooks culling_with{.own_descriptors = true,
                             .twin = add_culling,
                             .draw = follow_draw<slip>,
                             .clear = follow_clear<slip>};

const Faults faults{
    {"coarse_depth_keeps_direction", wrong,
     "When the depth test is reversed in mid-pass, coarse depth still culls the old way.",
     culling_with<Slip::tests_old_direction>},

    {"coarse_depth_outlives_reversal", wrong,
     "After a reversed or ALWAYS test has pushed depth back, the old occluders still cull.",
     culling_with<Slip::outlives_reversal>},

    {"coarse_depth_ignores_discard", wrong, "Discarded fragments become occluders in coarse depth.",
     culling_with<Slip::discard>},

    {"coarse_depth_ignores_stencil", wrong,
     "Fragments that fail the stencil test become occluders in coarse depth.",
     culling_with<Slip::stencil>},

    {"coarse_depth_outlives_clear", wrong,
     "After vkCmdClearAttachments of depth, the old occluders still cull.",
     culling_with<Slip::outlives_clear>},
};

}  // namespace
}  // namespace tileproof::layer
