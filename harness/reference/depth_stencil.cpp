#include "reference/depth_stencil.h"

namespace tileproof::reference {
namespace {

bool holds(Compare test, double incoming, double stored) {
  switch (test) {
    case Compare::less: return incoming < stored;
    case Compare::greater: return incoming > stored;
    case Compare::equal: return incoming == stored;
    case Compare::not_equal: return incoming != stored;
    case Compare::less_or_equal: return incoming <= stored;
    case Compare::greater_or_equal: return incoming >= stored;
    case Compare::always: break;
  }
  return true;
}

Real incoming_depth(const Draw& draw, const FragmentShader& shader, const Fragment& fragment,
                    Point position) {
  const Triangle& triangle = fragment.triangle;
  if (draw.program.meaning().effect == Effect::depth_output) return shader.depth(fragment);
  if (draw.depth.slope_bias == 0) return triangle.depth(position);
  return triangle.depth(position) + triangle.depth_slope() * draw.depth.slope_bias;
}

bool passes_depth(const Draw& draw, const FragmentShader& shader, const Fragment& fragment,
                  Point position, Expected::Outcome& texels) {
  const DepthState& state = draw.depth;
  if (!state.test) return true;
  TexelRange& texel = texels[fragment.wiring.depth.texel];
  const Real depth = incoming_depth(draw, shader, fragment, position);
  const Channel& channel = fragment.wiring.depth.format->channels[0];
  if (state.test != Compare::always) {
    const Real incoming = depth.widened(channel.step(depth.value));
    const Real stored = fragment.stored_depth();
    // Only a depth of 0 comes through interpolation and conversion exactly.
    const bool is_tie = depth.magnitude() == 0 && stored.magnitude() == 0;
    const bool is_clear = is_tie || incoming.high < stored.low || incoming.low > stored.high;
    const bool likely = holds(*state.test, incoming.value, stored.value);
    if (!(is_clear ? likely : fragment.choices.choose(likely))) return false;
  }
  if (state.write) {
    store(channel, depth, texel, 0);
    texel.state = {.origin = Origin::drawn, .written = 1};
  }
  return true;
}

uint32_t result_of(StencilOp op, uint32_t stored, uint32_t reference) {
  switch (op) {
    case StencilOp::replace: return reference;
    case StencilOp::increment: return stored + 1;
    case StencilOp::decrement: return stored - 1;
    case StencilOp::increment_and_clamp: return std::min(stored + 1, 255U);
    case StencilOp::decrement_and_clamp: return std::max(stored, 1U) - 1;
    case StencilOp::zero: return 0;
    case StencilOp::invert: return ~stored;
    case StencilOp::keep: break;
  }
  return stored;
}

void update_stencil(const StencilState& state, StencilOp op, TexelRange& texel) {
  if (op == StencilOp::keep) return;
  const uint32_t stored = texel.ideal[0];
  texel.ideal[0] =
      (result_of(op, stored, state.reference) & state.write_mask) | (stored & ~state.write_mask);
  texel.low = texel.high = texel.ideal;
  const bool forgets = op == StencilOp::replace && state.write_mask == 0xff;
  texel.state = {Origin::drawn, forgets ? uint8_t{0} : texel.state.undefined, 1};
}

}  // namespace

bool passes_depth_and_stencil(const Draw& draw, const FragmentShader& shader,
                              const Fragment& fragment, Point position, Expected::Outcome& texels) {
  if (!draw.stencil) return passes_depth(draw, shader, fragment, position, texels);
  const StencilState& state =
      draw.back_stencil && !fragment.triangle.faces_front() ? *draw.back_stencil : *draw.stencil;
  TexelRange& texel = texels[fragment.wiring.stencil.texel];
  if (!holds(state.test, state.reference & state.compare_mask,
             texel.ideal[0] & state.compare_mask)) {
    update_stencil(state, state.on_fail, texel);
    return false;
  }
  const bool passes = passes_depth(draw, shader, fragment, position, texels);
  update_stencil(state, passes ? state.on_pass : state.on_depth_fail, texel);
  return passes;
}

}  // namespace tileproof::reference
