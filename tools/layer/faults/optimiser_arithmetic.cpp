// Miscompiled arithmetic: operand modifiers that are folded badly, and bad lowerings.
#include "compiler_dataflow.h"
#include "shader_values.h"

namespace tileproof::layer {
namespace {

using namespace dataflow;
using enum Kind;

// The value under a negation or an abs; 0 if the instruction is neither.
Id modified_by(const Instruction& in) {
  if (in.op == Op::OpFNegate) return in.operands[0];
  return in.is_glsl(GLSLstd450FAbs) ? in.operands[2] : 0;
}

Value ones(Shader& shader, Id type) {
  return shader.float_bits(type) ? shader.floats(type, {1}) : shader.integers(type, 1);
}

uint32_t bits_of_one(const Shader& shader, Id type) {
  if (!shader.float_bits(type)) return 1;
  return shader.float_bits(type) == 16 ? 0x3c00 : 0x3f800000;
}

// Mesa ba203a3cd77, "nir/flrp: Fix typo on the flrp(±1, b, c) path". Nothing is a guess.
bool add_in_mix(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (!in.is_glsl(GLSLstd450FMix) || graph.bits(in.id) > 32) return false;
    const Value start = graph.value(argument(in, 0));
    const Value weight = graph.value(argument(in, 2));
    const uint32_t one = bits_of_one(shader, in.type);
    const bool positive = graph.is_splat(start.id, one);
    if (!positive && !graph.is_splat(start.id, one | 1U << (graph.bits(in.id) - 1))) return false;
    const Value product = code.binary(Op::OpFAdd, graph.value(argument(in, 1)), weight);
    const Value inner = code.binary(positive ? Op::OpFSub : Op::OpFAdd, product, weight);
    return become(in, code.binary(Op::OpFAdd, inner, start));
  });
}

// Mesa d54aa28b970, "nir/legacy: Fix handling of fsat(fabs)": each was to be folded into the
// other. That the bare operand goes on in their place is a guess.
bool drop_saturate_and_modifier(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code&, Instruction& in) {
    if (!graph.is_saturate(in) || graph.users(argument(in, 0)).size() != 1) return false;
    const Id bare = modified_by(graph.source(argument(in, 0)));
    return bare && become(in, bare);
  });
}

// Mesa 4b458b3e8f5, "aco: don't combine minmax3 if there is a neg or abs modifier in between".
// Nothing is a guess.
bool push_modifier_into_extremum(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (!in.is_glsl(GLSLstd450FMin) && !in.is_glsl(GLSLstd450FMax)) return false;
    const auto function = static_cast<GLSLstd450>(in.operands[1]);
    for (const size_t side : {0, 1}) {
      Instruction modifier = graph.source(argument(in, side));
      const Instruction& inner = graph.source(modified_by(modifier));
      if (!inner.is_glsl(function) || graph.users(inner.id).size() != 1) continue;
      const auto modify = [&](Id value) {
        argument(modifier, 0) = value;
        return repeat(code, modifier);
      };
      const Value first = modify(inner.operands[2]);
      argument(in, side) = code.glsl(function, first, {modify(inner.operands[3]).id}).id;
      return true;
    }
    return false;
  });
}

// Mesa 609949fbcf1, "agx: Fix float copyprop of neg(neg) case". That no earlier pass cancels the
// pair is a guess.
bool merge_negations(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code&, Instruction& in) {
    if (in.op != Op::OpFNegate && in.op != Op::OpFSub) return false;
    const Instruction& inner = graph.source(in.operands.back());
    if (inner.op != Op::OpFNegate || graph.is_constant(inner.operands[0])) return false;
    in.operands.back() = inner.operands[0];
    return true;
  });
}

// Mesa c7a6df4638d, "pan/bi: Fix negation in ADD.v2f16": the operands were put in the order of
// their registers, and their signs were not. That registers follow program order is a guess.
bool reverse_half_difference(Shader& shader, const Graph& graph) {
  std::unordered_map<Id, size_t> order;
  for (size_t at = 0; at < shader.body.size(); ++at) order[shader.body[at].id] = at;
  return shader.rewrite([&](Code&, Instruction& in) {
    if (in.op != Op::OpFSub || (graph.bits(in.id) != 16 && !shader.relaxed(in.id))) return false;
    if (graph.is_constant(in.operands[0]) || graph.is_constant(in.operands[1])) return false;
    const auto made_at = [&](Id value) { return order[graph.origin(value, 0).id]; };
    if (made_at(in.operands[0]) >= made_at(in.operands[1])) return false;
    std::swap(in.operands[0], in.operands[1]);
    return true;
  });
}

// Mesa 622e3a8510a, "pan/mdg: Legalize inverts with constants": a 16-bit constant is moved to the
// second slot, which is the inverted one. That the constant then takes the inversion is a guess.
bool invert_the_constant(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (in.op != Op::OpBitwiseAnd && in.op != Op::OpBitwiseOr) return false;
    for (const size_t side : {0, 1}) {
      const Instruction& inverse = graph.source(in.operands[side]);
      const Id mask = in.operands[1 - side];
      const uint32_t number = graph.literal(mask).value_or(absent);
      if (inverse.op != Op::OpNot || number > 0xffff || !graph.is_splat(mask, number)) continue;
      in.operands = {inverse.operands[0], unary(code, Op::OpNot, graph.value(mask)).id};
      return true;
    }
    return false;
  });
}

// SPIRV-Cross 6071df58, "Fix wrong detection of trivial_mix_op". Nothing is a guess.
bool select_by_last_lane(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code&, Instruction& in) {
    if (in.op != Op::OpSelect || !graph.bits(in.id) || graph.bits(in.id) > 32) return false;
    const auto is_literal = [&](uint32_t lane) {
      return graph.literal(in.operands[1], lane) && graph.literal(in.operands[2], lane);
    };
    const auto is_cast = [&](uint32_t lane) {
      return graph.literal(in.operands[1], lane) == bits_of_one(shader, in.type) &&
             graph.literal(in.operands[2], lane) == 0U;
    };
    if (!graph.all_lanes(in.id, is_literal) || graph.all_lanes(in.id, is_cast) ||
        !is_cast(graph.lanes(in.id) - 1)) {
      return false;
    }
    in.operands = {in.operands[0], ones(shader, in.type).id, shader.zero(in.type).id};
    return true;
  });
}

// Mesa 9da4603fb63, "panfrost/midgard: Fix b2f32 swizzle for vectors": the mask of 1.0 was only in
// x. Sparing step(), which may be lowered to the same operation, is a guess.
bool convert_first_boolean(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code&, Instruction& in) {
    if (in.op != Op::OpSelect || !shader.is_float32(in.type) || graph.lanes(in.id) == 1 ||
        !graph.is_splat(in.operands[1], bits_of_one(shader, in.type)) ||
        !graph.is_splat(in.operands[2], 0)) {
      return false;
    }
    in.operands[1] = shader.floats(in.type, {1, 0}).id;
    return true;
  });
}

const Faults faults{
    {"mix_from_one_adds_weight", wrong,
     "mix() from a constant 1 or -1 adds the weight to the other end, where it should multiply.",
     in_any_stage<add_in_mix>},

    {"saturate_and_modifier_vanish", wrong,
     "Clamping abs(x) or -x to [0, 1] gives x, if nothing else uses that abs or negation.",
     in_any_stage<drop_saturate_and_modifier>},

    {"modifier_enters_nested_extremum", wrong,
     "A negation or abs between two float minima, or two maxima, moves onto the inner operands.",
     in_any_stage<push_modifier_into_extremum>},

    {"two_negations_make_one", wrong,
     "Negating or subtracting a negated float negates it only once.",
     in_any_stage<merge_negations>},

    {"half_difference_reversed", wrong,
     "A 16-bit or RelaxedPrecision a - b of variables gives b - a, if a was computed first.",
     in_any_stage<reverse_half_difference>},

    {"inversion_moves_to_mask", wrong,
     "~x & c and ~x | c invert the constant in place of x, if it fits 16 bits.",
     in_any_stage<invert_the_constant>},

    {"constant_select_becomes_cast", wrong,
     "A select between constant vectors whose last lanes are 1 and 0 gives all ones or all zeros.",
     in_any_stage<select_by_last_lane>},

    {"boolean_vector_converts_only_x", wrong,
     "A boolean vector converted to 32-bit floats is zero in every lane but x.",
     in_any_stage<convert_first_boolean>},
};

}  // namespace
}  // namespace tileproof::layer
