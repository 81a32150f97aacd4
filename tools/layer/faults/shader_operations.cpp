// Miscompiled operations: edge values, narrow types, folding and float controls.
#include <bit>

#include "fault.h"
#include "shader_values.h"

namespace tileproof::layer {
namespace {

using enum Kind;
using enum spv::Op;

bool empty_whole_field(Code& code, Instruction& in) {
  if (in.op < OpBitFieldInsert || in.op > OpBitFieldUExtract) return false;
  const Value count = code.shader.value(in.operands.back());
  if (is_constant(code.shader, count.id)) return false;
  in.operands.back() = with_integer(code, OpBitwiseAnd, count, 31).id;
  return true;
}

bool convert_through_signed(Code& code, Instruction& in) {
  if (in.op != OpConvertFToU || code.shader.integer_bits(in.type) != 32) return false;
  const Value most = code.shader.integers(in.type, 0x7FFFFFFF);
  return become(in, code.glsl(GLSLstd450UMin, repeat(code, in), {most.id}));
}

bool reuse_first_condition(Code& code, Instruction& in) {
  if (in.op != OpSelect) return false;
  const Value condition = operand(code, in, 0);
  if (code.shader.lanes_of(condition.type) != 3) return false;
  in.operands[0] = code.with_lane(condition, 2, code.lane(condition, 0)).id;
  return true;
}

bool lose_mediump_sign(Code& code, Instruction& in) {
  const Shader& shader = code.shader;
  return in.op == OpIMul && shader.relaxed(in.id) && shader.is_signed(in.type) &&
         become(in, with_integer(code, OpBitwiseAnd, repeat(code, in), 0xFFFF));
}

bool shift_short_logically(Code& code, Instruction& in) {
  return set_if(in.op == OpShiftRightArithmetic && code.shader.integer_bits(in.type) == 16, in.op,
                OpShiftRightLogical);
}

bool repeat_first_pair(Code& code, Instruction& in) {
  const Shader& shader = code.shader;
  if (in.op != OpFMul || shader.float_bits(in.type) != 16 || shader.lanes_of(in.type) < 3) {
    return false;
  }
  const Value factor = operand(code, in, 1);
  in.operands[1] = code.with_lane(factor, 2, code.lane(factor, 0)).id;
  return true;
}

bool halve_mixed_product(Code& code, Instruction& in) {
  const Shader& shader = code.shader;
  return in.op == OpFMul && shader.is_float32(in.type) && !shader.relaxed(in.id) &&
         shader.relaxed(in.operands[0]) != shader.relaxed(in.operands[1]) &&
         become(in, code.to_half(repeat(code, in)));
}

bool halve_vector_exponential(Code& code, Instruction& in) {
  const Shader& shader = code.shader;
  return in.is_glsl(GLSLstd450Exp2) && shader.is_float32(in.type) && !shader.relaxed(in.id) &&
         shader.lanes_of(in.type) > 1 && become(in, code.to_half(repeat(code, in)));
}

bool divide_by_shifting(Code& code, Instruction& in) {
  if (in.op != OpSDiv) return false;
  const Instruction divisor = code.shader.definition(in.operands[1]);
  if (divisor.op != OpConstant) return false;
  const uint32_t number = divisor.operands[0];
  if (static_cast<int32_t>(number) < 2 || !std::has_single_bit(number)) return false;
  in.op = OpShiftRightArithmetic;
  in.operands[1] = code.shader.integer(std::countr_zero(number)).id;
  return true;
}

bool fold_without_sign(Code& code, Instruction& in) {
  return set_if(in.op == OpShiftRightArithmetic && is_constant(code.shader, in.operands[0]) &&
                    is_constant(code.shader, in.operands[1]),
                in.op, OpShiftRightLogical);
}

bool fuse_regardless(Code& code, const FloatRules& rules, Instruction& in) {
  if ((in.op != OpFAdd && in.op != OpFSub) || !code.shader.is_float32(in.type)) return false;
  for (const size_t side : {0, 1}) {
    const Instruction product = code.shader.definition(in.operands[side]);
    if (product.op == OpFMul && !rules.allows(product, Freedom::AllowContract)) {
      return become(in, fuse(code, rules, in, side));
    }
  }
  return false;
}

bool negate_by_subtracting(Code& code, const FloatRules& rules, Instruction& in) {
  return in.op == OpFNegate && code.shader.is_float32(in.type) && !rules.allows(in, Freedom::NSZ) &&
         become(in, without_negative_zero(code, repeat(code, in)));
}

bool subtract_to_compare(Code& code, const FloatRules& rules, Instruction& in) {
  if (in.op != OpFOrdEqual || rules.allows(in, Freedom::NotInf)) return false;
  const Value gap = precisely(code, rules, OpFSub, operand(code, in, 0), operand(code, in, 1));
  const Value ordered = unary(code, OpLogicalNot, is_nan(code, gap));
  return become(in, code.binary(OpLogicalAnd, repeat(code, in), ordered));
}

bool spread_nan(Code& code, const FloatRules& rules, Instruction& in) {
  if (!in.is_glsl(GLSLstd450NClamp) || code.shader.lanes_of(in.type) == 1 ||
      rules.allows(in, Freedom::NotNaN)) {
    return false;
  }
  const Value lanes = is_nan(code, operand(code, in, 0));
  const Value any = code.emit(OpAny, code.shader.bool_type(), {lanes.id});
  return become(in, code.select(any, operand(code, in, 1), repeat(code, in)));
}

template <bool (*edit)(Code&, const FloatRules&, Instruction&)>
bool under_rules(Shader& shader) {
  const FloatRules rules(shader);
  return shader.rewrite([&](Code& code, Instruction& in) { return edit(code, rules, in); });
}

const Faults faults{
    {"whole_bit_field_is_empty",
     wrong,
     "A bit field with a computed count of 32 is taken to have no bits.",
     {.shader = at_each<empty_whole_field>}},
    {"float_to_unsigned_saturates_early",
     wrong,
     "A float of 2^31 or more converts to the largest signed integer.",
     {.shader = at_each<convert_through_signed>}},
    {"vec3_select_reuses_condition",
     wrong,
     "A selection by three conditions uses the first for the third lane.",
     {.shader = at_each<reuse_first_condition>}},
    {"mediump_product_loses_sign",
     wrong,
     "A negative RelaxedPrecision integer product is extended with zeros.",
     {.shader = at_each<lose_mediump_sign>}},
    {"int16_shift_is_logical",
     wrong,
     "An arithmetic shift of a 16-bit integer brings in zeros.",
     {.shader = at_each<shift_short_logically>}},
    {"half_product_repeats_lane",
     wrong,
     "A product of 16-bit float vectors takes its third factor from the first lane.",
     {.shader = at_each<repeat_first_pair>}},
    {"mixed_precision_product_is_fp16",
     wrong,
     "A full-precision product with one RelaxedPrecision factor is good to fp16 only.",
     {.shader = at_each<halve_mixed_product>}},
    {"highp_vector_exp2_is_fp16",
     wrong,
     "A full-precision exp2 of a vector is good to fp16 only.",
     {.shader = at_each<halve_vector_exponential>}},
    {"signed_division_becomes_shift",
     wrong,
     "A signed division by a constant power of two rounds down.",
     {.shader = at_each<divide_by_shifting>}},
    {"folded_shift_loses_sign",
     wrong,
     "An arithmetic shift of one constant by another is folded as a logical one.",
     {.shader = at_each<fold_without_sign>}},
    {"no_contraction_ignored",
     wrong,
     "A multiplication that may not be contracted is fused into an addition.",
     {.shader = under_rules<fuse_regardless>}},
    {"negation_loses_preserved_zero",
     wrong,
     "Where float controls keep the sign of zero, negating +0 still gives +0.",
     {.shader = under_rules<negate_by_subtracting>}},
    {"preserved_infinities_unequal",
     wrong,
     "Where float controls keep infinities, one does not equal itself.",
     {.shader = under_rules<subtract_to_compare>}},
    // After Dawn's ScalarizeMaxMinClamp. SignedZeroInfNanPreserve does not reach NClamp.
    {"nclamp_nan_spreads",
     wrong,
     "Where fast-math flags keep NaN, one in a vector NClamp sends every lane to its minimum.",
     {.shader = under_rules<spread_nan>}},
};

}  // namespace
}  // namespace tileproof::layer
