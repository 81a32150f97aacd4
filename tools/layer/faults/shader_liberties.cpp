// What a compiler may do to arithmetic (app/spirvenv#spirvenv-precision-operation).
#include "fault.h"
#include "shader_values.h"

namespace tileproof::layer {
namespace {

using enum Kind;
using enum spv::Op;

// Towards zero, where steps never grow. What is near underflow, or not finite, stays.
Value steps_short(Code& code, Value value, Value steps) {
  constexpr uint32_t smallest = 0x01000000;
  constexpr uint32_t infinity = 0x7F800000;
  const Value bits = bits_of(code, value);
  const Value size = with_integer(code, OpBitwiseAnd, bits, 0x7FFFFFFF);
  const Value ordinary = code.compare(OpULessThan, with_integer(code, OpISub, size, smallest),
                                      code.shader.integers(bits.type, infinity - smallest));
  return cast(code, code.select(ordinary, code.binary(OpISub, bits, steps), bits), value.type);
}

Value nearer_zero(Code& code, Value value, float error) {
  const Value below = with_float(code, OpFOrdLessThan, value, 0);
  return code.binary(OpFAdd, value,
                     code.select(below, code.shader.floats(value.type, {error}),
                                 code.shader.floats(value.type, {-error})));
}

// Of 3 + 2|x| steps, lavapipe needs the first three and, for exp, over half of the rest.
Value exponential_short(Code& code, Value result, Value exponent, Id steps_type) {
  const Value share = code.binary(OpFMul, code.glsl(GLSLstd450FAbs, exponent), 0.5F);
  const Value most = code.shader.floats(share.type, {64});
  const Value steps = code.glsl(GLSLstd450NMin, share, {most.id});
  return steps_short(code, result, code.emit(OpConvertFToU, steps_type, {steps.id}));
}

// Only near one, where the bound is absolute, does lavapipe leave anything over.
Value logarithm_short(Code& code, Value result, Value given) {
  const Value gap = code.glsl(GLSLstd450FAbs, code.binary(OpFSub, given, 1.25F));
  return code.select(with_float(code, OpFOrdLessThan, gap, 0.75F),
                     nearer_zero(code, result, 0x1p-23F), result);
}

// Each error is what the table allows, less lavapipe's own. That leaves none for InverseSqrt.
Value use_up_error(Code& code, const Instruction& in, Value result) {
  Shader& shader = code.shader;
  const uint32_t bits = shader.float_bits(in.type);
  if (bits && (in.is_glsl(GLSLstd450Sin) || in.is_glsl(GLSLstd450Cos))) {
    return nearer_zero(code, result, bits == 16 ? 0x1.8p-8F : 0x1.Ep-12F);
  }
  if (bits != 32 || (in.op != OpFDiv && in.op != OpExtInst)) return {};
  const Id steps_type = shader.vector_of(shader.uint_type(), shader.lanes_of(in.type));
  const auto short_by = [&](uint32_t steps) {
    return steps_short(code, result, shader.integers(steps_type, steps));
  };
  if (in.op == OpFDiv) return short_by(1);
  const Value given = operand(code, in, 0);
  switch (in.operands[1]) {
    case GLSLstd450Sqrt: return short_by(2);
    case GLSLstd450Tan: return short_by(4096);
    case GLSLstd450Atan:
    case GLSLstd450Atan2: return short_by(3072);
    case GLSLstd450Exp:
    case GLSLstd450Exp2: return exponential_short(code, result, given, steps_type);
    case GLSLstd450Pow:
      return exponential_short(code, result, code.glsl(GLSLstd450Log2, result), steps_type);
    case GLSLstd450Log:
    case GLSLstd450Log2: return logarithm_short(code, result, given);
    default: return {};
  }
}

bool computes(Op op) {
  return is_arithmetic(op) || is_derivative(op) || op == OpExtInst ||
         (op >= OpShiftRightLogical && op <= OpNot);
}

Value to_16_bits(Code& code, Value value) {
  const Op back = code.shader.is_signed(value.type) ? OpShiftRightArithmetic : OpShiftRightLogical;
  return with_integer(code, back, with_integer(code, OpShiftLeftLogical, value, 16), 16);
}

bool narrow_mediump(Shader& shader) {
  if (FloatRules(shader).controlled()) return false;
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (!computes(in.op) || !shader.relaxed(in.id)) return false;
    if (shader.integer_bits(in.type) == 32) {
      // Those past the clamps pack or search all 32 bits.
      const bool wide = in.op == OpExtInst && in.operands[1] > GLSLstd450SClamp;
      return !wide && become(in, to_16_bits(code, repeat(code, in)));
    }
    if (!shader.is_float32(in.type)) return false;
    for (size_t i = in.op == OpExtInst ? 2 : 0; i < in.operands.size(); ++i) {
      const Value given = shader.value(in.operands[i]);
      if (shader.is_float32(given.type)) in.operands[i] = code.to_half(given).id;
    }
    return become(in, code.to_half(repeat(code, in)));
  });
}

// An invariant output has to come out the same from differently written shaders.
bool may_regroup(const Shader& shader, const FloatRules& rules) {
  return !has_invariant(shader) && !rules.fixes_rounding_or_denormals();
}

// Whether an operand of `outer` is an `op` that may be merged with it.
bool merges(const Shader& shader, const FloatRules& rules, const Instruction& outer, size_t index,
            Op op, Freedom freedom) {
  const Instruction inner = shader.definition(outer.operands[index]);
  return inner.op == op && shader.relaxed(inner.id) == shader.relaxed(outer.id) &&
         rules.allows(inner, freedom) && rules.allows(outer, freedom);
}

bool rearrange(Shader& shader) {
  const FloatRules rules(shader);
  if (!may_regroup(shader, rules)) return false;
  constexpr Freedom needed =
      Freedom::AllowContract | Freedom::AllowReassoc | Freedom::AllowTransform;
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (in.op != OpFAdd && in.op != OpFMul) return false;
    for (const size_t side : {0, 1}) {
      if (!merges(shader, rules, in, side, OpFAdd, needed)) continue;
      const Instruction sum = shader.definition(in.operands[side]);
      const Value other = operand(code, in, 1 - side);
      // Precisely, or the driver would put them back.
      const auto with_other = [&](size_t term) {
        return precisely(code, rules, in.op, operand(code, sum, term), other);
      };
      const Value near = with_other(1 - side);
      const Value far = in.op == OpFMul ? with_other(side) : operand(code, sum, side);
      return become(in, precisely(code, rules, OpFAdd, far, near));
    }
    return false;
  });
}

bool fuse_and_split(Shader& shader) {
  const FloatRules rules(shader);
  if (!may_regroup(shader, rules)) return false;
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (in.is_glsl(GLSLstd450Fma) && rules.allows(in, Freedom::AllowContract)) {
      const Value product =
          precisely(code, rules, OpFMul, operand(code, in, 0), operand(code, in, 1));
      return become(in, precisely(code, rules, OpFAdd, product, operand(code, in, 2)));
    }
    if ((in.op != OpFAdd && in.op != OpFSub) || !shader.is_float32(in.type)) return false;
    for (const size_t side : {0, 1}) {
      if (merges(shader, rules, in, side, OpFMul, Freedom::AllowContract)) {
        return become(in, fuse(code, rules, in, side));
      }
    }
    return false;
  });
}

bool drop_zero_signs(Shader& shader) {
  const FloatRules rules(shader);
  return shader.map_results([&](Code& code, const Instruction& in, Value result) {
    const bool free =
        computes(in.op) && shader.is_float32(in.type) && rules.allows(in, Freedom::NSZ);
    return free ? without_negative_zero(code, result) : Value{};
  });
}

const Faults faults{
    {"functions_use_up_their_error",
     legal,
     "Division, square roots and transcendental functions err by much of what is allowed.",
     {.shader = [](Shader& s) { return s.map_results(use_up_error); }}},

    {"mediump_is_16_bits",
     legal,
     "Without float controls, RelaxedPrecision arithmetic has 16-bit floats and integers.",
     {.shader = narrow_mediump}},

    // app/spirvenv#spirvenv-evaluation-expressions
    {"sums_rearranged",
     legal,
     "Sums are reassociated and products distributed over them, wherever nothing forbids it.",
     {.shader = rearrange}},

    {"multiply_add_fused_and_fma_split",
     legal,
     "A multiplication is fused into an addition and Fma is split, wherever nothing forbids it.",
     {.shader = fuse_and_split}},

    {"round_takes_halves_away",
     legal,
     "Round takes halves away from zero.",
     {.shader =
          [](Shader& s) {
            return s.rewrite([](Code& c, Instruction& in) {
              return in.is_glsl(GLSLstd450Round) &&
                     become(in, round_half_away(c, operand(c, in, 0)));
            });
          }}},

    {"derivatives_are_coarse",
     legal,
     "A derivative that is not asked to be fine is the same for a whole quad.",
     {.shader =
          [](Shader& s) {
            return s.rewrite([](Code& c, Instruction& in) {
              const bool fine = in.op >= OpDPdxFine && in.op <= OpFwidthFine;
              return is_derivative(in.op) && !fine && become(in, coarse_derivative(c, in));
            });
          }}},

    {"zero_loses_its_sign",
     legal,
     "Arithmetic gives no negative zero unless float controls ask for it.",
     {.shader = drop_zero_signs}},
};

}  // namespace
}  // namespace tileproof::layer
