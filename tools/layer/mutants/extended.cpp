// Mutants of GLSL.std.450.
#include <numbers>

#include "mutants/table.h"

namespace tileproof::layer {
namespace {

using enum spv::Op;

constexpr float rough_pi_ratio = 3.14F / std::numbers::pi_v<float>;

template <Value (*map)(Code&, Value)>
bool to(Code& code, Instruction& in) {
  return become(in, cast(code, map(code, operand(code, in, 0)), in.type));
}

Value complement_if_negative(Code& code, Value value) {
  const uint32_t top = code.shader.integer_bits(value.type) - 1;
  return code.binary(OpBitwiseXor, value, with_integer(code, OpShiftRightArithmetic, value, top));
}

Value float_sign_without_zero(Code& code, Value value) {
  return code.select(with_float(code, OpFOrdLessThan, value, 0),
                     code.shader.floats(value.type, {-1}), code.shader.floats(value.type, {1}));
}

Value make_odd(Code& code, Value value) { return with_integer(code, OpBitwiseOr, value, 1); }

Value truncated(Code& code, Value value) { return code.glsl(GLSLstd450Trunc, value); }

Value floor_plus_one(Code& code, Value value) {
  return code.binary(OpFAdd, code.glsl(GLSLstd450Floor, value), 1.0F);
}

Value signed_fraction(Code& code, Value value) {
  return code.binary(OpFSub, value, truncated(code, value));
}

Value times_rough_pi(Code& code, Value value) { return code.binary(OpFMul, value, rough_pi_ratio); }

Value over_rough_pi(Code& code, Value value) { return code.binary(OpFDiv, value, rough_pi_ratio); }

Value reciprocal(Code& code, Value value) {
  return code.binary(OpFDiv, code.shader.floats(value.type, {1}), value);
}

Value saturated(Code& code, Value value) {
  Shader& shader = code.shader;
  return code.glsl(GLSLstd450FClamp, value,
                   {shader.zero(value.type).id, shader.floats(value.type, {1}).id});
}

Value transposed(Code& code, Value value) { return unary(code, OpTranspose, value); }

Value integer_magnitude(Code& code, Value value) { return code.glsl(GLSLstd450SAbs, value); }

bool lose_quadrant(Code& code, Instruction& in) {
  const Value slope = code.binary(OpFDiv, operand(code, in, 0), operand(code, in, 1));
  return become(in, code.glsl(GLSLstd450Atan, slope));
}

template <Value (*map)(Code&, Value)>
bool on_first_member(Code& code, Instruction& in) {
  const Value parts = repeat(code, in);
  const Value first = code.emit(OpCompositeExtract, operand(code, in, 0).type, {parts.id, 0});
  return become(in, code.with_lane(parts, 0, map(code, first)));
}

template <GLSLstd450 other>
bool order_by_bits(Code& code, Instruction& in) {
  const Value a = operand(code, in, 0);
  const Value b = operand(code, in, 1);
  const Value both_negative =
      with_float(code, OpFOrdLessThan, code.glsl(GLSLstd450FMax, a, {b.id}), 0);
  const Value wrong = code.glsl(other, a, {b.id});
  return become(in, code.select(both_negative, wrong, repeat(code, in)));
}

bool ignore_lower_bound(Code& code, Instruction& in) {
  return become(in, code.glsl(GLSLstd450FMin, operand(code, in, 0), {argument(in, 2)}));
}

bool step_after_edge(Code& code, Instruction& in) {
  exchange_operands(code, in);
  return become(in, code.binary(OpFSub, code.shader.floats(in.type, {1}), repeat(code, in)));
}

bool step_linearly(Code& code, Instruction& in) {
  const Value start = operand(code, in, 0);
  const Value run = code.binary(OpFSub, operand(code, in, 2), start);
  const Value span = code.binary(OpFSub, operand(code, in, 1), start);
  return become(in, saturated(code, code.binary(OpFDiv, run, span)));
}

template <int steps>
Value truncated_to(Code& code, Value value) {
  return code.binary(OpFDiv, truncated(code, code.binary(OpFMul, value, steps)), steps);
}

template <int steps>
Value one_step_short(Code& code, Value value) {
  return code.binary(OpFMul, value, steps / (steps + 1.0F));
}

bool measure_short(Code& code, Instruction& in) {
  Value span = operand(code, in, 0);
  if (in.is_glsl(GLSLstd450Distance)) span = code.binary(OpFSub, span, operand(code, in, 1));
  if (code.shader.lanes_of(span.type) == 1) return become(in, span);
  in.operands = {in.operands[0], GLSLstd450Length, without_last_lane(code, span).id};
  return true;
}

bool normalize_short(Code& code, Instruction& in) {
  const Value given = operand(code, in, 0);
  if (code.shader.lanes_of(given.type) == 1) return become(in, given);
  const Value square = code.emit(OpDot, code.shader.scalar_of(given.type),
                                 {given.id, without_last_lane(code, given).id});
  return become(in,
                code.binary(OpVectorTimesScalar, given, code.glsl(GLSLstd450InverseSqrt, square)));
}

bool reflect_halfway(Code& code, Instruction& in) {
  const Value sum = code.binary(OpFAdd, repeat(code, in), operand(code, in, 0));
  return become(in, code.binary(OpFMul, sum, 0.5F));
}

bool only_load(Code& code, Instruction& in) { return become(in, code.load(argument(in, 0))); }

bool return_nan(Code& code, Instruction& in) {
  Value result = repeat(code, in);
  for (const size_t index : {0, 1}) {
    const Value given = operand(code, in, index);
    result = code.select(is_nan(code, given), given, result);
  }
  return become(in, result);
}

constexpr Mutant mutants[] = {
    GLSL_TO(Round, Trunc),
    GLSL(RoundEven, "takes halves away from zero", to<round_half_away>),
    GLSL_TO(Trunc, Floor),
    GLSL(FAbs, "does nothing", pass_through),
    GLSL(SAbs, "complements, and does not negate", to<complement_if_negative>),
    GLSL(FSign, "takes zero for positive", to<float_sign_without_zero>),
    GLSL(SSign, "takes zero for positive", on_result<make_odd>),
    GLSL_TO(Floor, Trunc),
    GLSL(Ceil, "raises whole numbers too", to<floor_plus_one>),
    GLSL(Fract, "keeps its operand's sign", to<signed_fraction>),
    GLSL(Radians, "takes pi for 3.14", on_result<times_rough_pi>),
    GLSL(Degrees, "takes pi for 3.14", on_result<over_rough_pi>),
    GLSL_TO(Sin, Tanh),
    GLSL_TO(Cos, Cosh),
    GLSL_TO(Tan, Sinh),
    GLSL_TO(Asin, Sinh),
    GLSL(Acos, "ignores its operand's sign", on_operand<0, magnitude>),
    GLSL_TO(Atan, Tanh),
    GLSL_TO(Sinh, Sin),
    GLSL_TO(Cosh, Cos),
    GLSL_TO(Tanh, Atan),
    GLSL_TO(Asinh, Atan),
    GLSL_TO(Acosh, Asinh),
    GLSL_TO(Atanh, Tan),
    GLSL(Atan2, "loses the quadrant", lose_quadrant),
    GLSL(Pow, "truncates its exponent", on_operand<1, truncated>),
    GLSL_TO(Exp, Exp2),
    GLSL_TO(Log, Log2),
    GLSL_TO(Exp2, Exp),
    GLSL_TO(Log2, Log),
    GLSL_TO(Sqrt, InverseSqrt),
    GLSL_TO(InverseSqrt, Sqrt),
    GLSL(Determinant, "has the wrong sign", on_result<spoil>),
    GLSL(MatrixInverse, "comes out transposed", on_result<transposed>),
    GLSL(Modf, "loses the fraction's sign", on_result<magnitude>),
    GLSL(ModfStruct, "loses the fraction's sign", on_first_member<magnitude>),
    GLSL(FMin, "orders two negative numbers by their bits", order_by_bits<GLSLstd450FMax>),
    GLSL_TO(UMin, SMin),
    GLSL_TO(SMin, UMin),
    GLSL(FMax, "orders two negative numbers by their bits", order_by_bits<GLSLstd450FMin>),
    GLSL_TO(UMax, SMax),
    GLSL_TO(SMax, UMax),
    GLSL(FClamp, "ignores its lower bound", ignore_lower_bound),
    GLSL_TO(UClamp, SClamp),
    GLSL_TO(SClamp, UClamp),
    GLSL(FMix, "clamps its weight to [0, 1]", on_operand<2, saturated>),
    GLSL_KEPT(IMix),
    GLSL(Step, "is zero on its edge", step_after_edge),
    GLSL(SmoothStep, "is linear", step_linearly),
    GLSL(Fma, "ignores its addend's sign", on_operand<2, magnitude>),
    GLSL(Frexp, "gives a significand in [1, 2)", on_result<doubled>),
    GLSL(FrexpStruct, "gives a significand in [1, 2)", on_first_member<doubled>),
    GLSL(Ldexp, "ignores its exponent's sign", on_operand<1, integer_magnitude>),
    GLSL(PackSnorm4x8, "truncates", on_operand<0, truncated_to<127>>),
    GLSL(PackUnorm4x8, "truncates", on_operand<0, truncated_to<255>>),
    GLSL(PackSnorm2x16, "truncates", on_operand<0, truncated_to<32767>>),
    GLSL(PackUnorm2x16, "truncates", on_operand<0, truncated_to<65535>>),
    GLSL(PackHalf2x16, "exchanges its halves", on_operand<0, exchange_lanes>),
    GLSL_KEPT(PackDouble2x32),
    GLSL(UnpackSnorm2x16, "divides by 32768", on_result<one_step_short<32767>>),
    GLSL(UnpackUnorm2x16, "divides by 65536", on_result<one_step_short<65535>>),
    GLSL(UnpackHalf2x16, "exchanges its halves", on_result<exchange_lanes>),
    GLSL(UnpackSnorm4x8, "divides by 128", on_result<one_step_short<127>>),
    GLSL(UnpackUnorm4x8, "divides by 256", on_result<one_step_short<255>>),
    GLSL_KEPT(UnpackDouble2x32),
    GLSL(Length, "leaves out the last lane, or keeps a scalar's sign", measure_short),
    GLSL(Distance, "leaves out the last lane, or keeps a scalar's sign", measure_short),
    GLSL(Cross, "exchanges its operands", exchange_operands),
    GLSL(Normalize, "leaves the last lane out of the length", normalize_short),
    GLSL(FaceForward, "faces the other way", on_result<spoil>),
    GLSL(Reflect, "lacks its factor of two", reflect_halfway),
    GLSL(Refract, "inverts its ratio", on_operand<2, reciprocal>),
    GLSL_TO(FindILsb, FindUMsb),
    GLSL_TO(FindSMsb, FindUMsb),
    GLSL_TO(FindUMsb, FindSMsb),
    GLSL(InterpolateAtCentroid, "becomes a plain load", only_load),
    GLSL(InterpolateAtSample, "becomes a plain load", only_load),
    GLSL(InterpolateAtOffset, "exchanges x and y", on_operand<1, exchange_lanes>),
    GLSL(NMin, "returns the NaN", return_nan),
    GLSL(NMax, "returns the NaN", return_nan),
    GLSL(NClamp, "returns the NaN", return_nan),
};

}  // namespace

std::span<const Mutant> extended_mutants() { return mutants; }

}  // namespace tileproof::layer
