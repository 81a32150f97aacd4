#include "reference/depth_stencil.h"

namespace tileproof::reference {
namespace {

Real clamped(const Real& x, double least, double most) { return min(max(x, least), most); }

Real bias_of(const DepthState& state, const Triangle& triangle, const Viewport& viewport,
             Format format) {
  const double range = std::abs(viewport.max_depth - viewport.min_depth);
  const auto [least, most] =
      resolvable_difference(format, std::max(viewport.depth_of(triangle.least_depth()),
                                             viewport.depth_of(triangle.greatest_depth())));
  Real bias = triangle.depth_slope() * (state.slope_bias * range);
  if (state.constant_bias != 0)
    bias = bias + Real::between(least, least, most, kSingleUlp) * state.constant_bias;
  if (state.bias_clamp == 0) return bias;
  return state.bias_clamp > 0 ? min(bias, state.bias_clamp) : max(bias, state.bias_clamp);
}

Real incoming_depth(const Draw& draw, const FragmentShader& shader, const Fragment& fragment,
                    Point position) {
  if (draw.program.meaning().effect == Effect::depth_output) return shader.depth(fragment);
  const Viewport viewport = draw.viewport.value_or(Viewport{});
  Real depth = fragment.primitive.depth(position);
  if (!viewport.has_usual_depths()) {
    depth = (depth * (double{viewport.max_depth} - viewport.min_depth) + viewport.min_depth)
                .widened(kInterpolationError);
  }
  if (draw.depth.is_biased()) {
    depth = depth + bias_of(draw.depth, *fragment.primitive.triangle(), viewport,
                            fragment.wiring.depth_format);
  }
  if (!draw.depth.clamp) return clamped(depth, 0, 1);
  const auto [least, most] = std::minmax(viewport.min_depth, viewport.max_depth);
  return clamped(depth, least, most);
}

bool decide(Compare test, const Real& incoming, const Real& stored, Choices& choices) {
  const std::optional<bool> known = settled(test, incoming, stored);
  return known ? *known : choices.choose(holds(test, incoming.value, stored.value));
}

bool is_within_bounds(const DepthState& state, const Fragment& fragment) {
  const Real stored = fragment.stored_depth();
  const Channel& channel = fragment.wiring.depth.format->channels[0];
  // A bound may be converted to the attachment's format.
  const auto bound = [&](double value) {
    return Real(value, value == 0 || value == 1 ? 0 : channel.step(value));
  };
  return decide(Compare::less_or_equal, bound((*state.bounds)[0]), stored, fragment.choices) &&
         decide(Compare::greater_or_equal, bound((*state.bounds)[1]), stored, fragment.choices);
}

bool passes_depth(const Draw& draw, const FragmentShader& shader, const Fragment& fragment,
                  Point position, Expected::Outcome& texels) {
  const DepthState& state = draw.depth;
  if (!state.test) return true;
  TexelRange& texel = texels[fragment.wiring.depth.texel];
  const Real depth = incoming_depth(draw, shader, fragment, position);
  const Channel& channel = fragment.wiring.depth.format->channels[0];
  const uint32_t identity = fragment.primitive.identity;
  if (identity != 0 && identity == texel.written_by) {
    if (!holds(*state.test, 0, 0)) return false;
  } else if (state.test != Compare::always) {
    // Only 0 and 1 come through the conversion exactly.
    const bool is_exact = depth.is_exact() && (depth.value == 0 || depth.value == 1);
    const Real incoming = clamped(depth.widened(is_exact ? 0 : channel.step(depth.value)), 0, 1);
    if (!decide(*state.test, incoming, clamped(fragment.stored_depth(), 0, 1), fragment.choices))
      return false;
  }
  if (state.write) {
    store(channel, depth, texel, 0);
    texel.state = {.origin = Origin::drawn, .written = 1};
    texel.written_by = identity;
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

bool holds(Compare test, double incoming, double stored) {
  switch (test) {
    case Compare::less: return incoming < stored;
    case Compare::greater: return incoming > stored;
    case Compare::equal: return incoming == stored;
    case Compare::not_equal: return incoming != stored;
    case Compare::less_or_equal: return incoming <= stored;
    case Compare::greater_or_equal: return incoming >= stored;
    case Compare::never: return false;
    case Compare::always: break;
  }
  return true;
}

std::optional<bool> settled(Compare test, const Real& incoming, const Real& stored) {
  const bool at_least = holds(test, incoming.low, stored.high);
  const bool may_tie = incoming.low <= stored.high && incoming.high >= stored.low;
  if (at_least != holds(test, incoming.high, stored.low) ||
      (may_tie && at_least != holds(test, 0, 0))) {
    return std::nullopt;
  }
  return at_least;
}

bool passes_depth_and_stencil(const Draw& draw, const FragmentShader& shader,
                              const Fragment& fragment, Point position, Expected::Outcome& texels) {
  if (draw.depth.bounds && !is_within_bounds(draw.depth, fragment)) return false;
  if (!draw.stencil) return passes_depth(draw, shader, fragment, position, texels);
  const StencilState& state =
      draw.back_stencil && !fragment.primitive.faces_front ? *draw.back_stencil : *draw.stencil;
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
