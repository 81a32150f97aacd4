// Mutants of arithmetic, bit operations, comparisons and conversions.
#include "mutants/table.h"

namespace tileproof::layer {
namespace {

using enum spv::Op;

uint32_t low_half(const Code& code, Id type) {
  return code.shader.integer_bits(type) > 16 ? 0xFFFF : 0xFF;
}

Value keep_low_half(Code& code, Value value) {
  return with_integer(code, OpBitwiseAnd, value, low_half(code, value.type));
}

Value keep_high_half(Code& code, Value value) {
  return with_integer(code, OpBitwiseAnd, value, ~low_half(code, value.type));
}

Value keep_24_bits(Code& code, Value value) {
  return with_integer(code, OpBitwiseAnd, value, 0xFFFFFF);
}

Value without_top_bit(Code& code, Value value) {
  return with_integer(code, OpShiftRightLogical, with_integer(code, OpShiftLeftLogical, value, 1),
                      1);
}

Value negative_magnitude(Code& code, Value value) {
  return unary(code, OpFNegate, magnitude(code, value));
}

template <GLSLstd450 function>
Value through(Code& code, Value value) {
  return code.glsl(function, value);
}

template <Value (*map)(Code&, Value)>
bool on_both(Code& code, Instruction& in) {
  return on_operand<0, map>(code, in) && on_operand<1, map>(code, in);
}

bool in_separate_halves(Code& code, Instruction& in) {
  const Value low = keep_low_half(code, repeat(code, in));
  on_both<keep_high_half>(code, in);
  return become(in, code.binary(OpBitwiseOr, low, repeat(code, in)));
}

bool divide_unsigned(Code& code, Instruction& in) {
  const Value dividend = bits_of(code, operand(code, in, 0));
  const Value divisor = bits_of(code, operand(code, in, 1));
  return become(in, cast(code, code.binary(OpUDiv, dividend, divisor), in.type));
}

// OpSRem and OpSMod differ only for negative operands, which most devices leave undefined.
bool mask_for_remainder(Code& code, Instruction& in) {
  in.operands[1] = with_integer(code, OpISub, operand(code, in, 1), 1).id;
  return to_opcode<OpBitwiseAnd>(code, in);
}

bool leave_last_unscaled(Code& code, Instruction& in) {
  const Words type = code.shader.definition(in.type).operands;
  const uint32_t last = type[1] - 1;
  const Value kept = code.emit(OpCompositeExtract, type[0], {in.operands[0], last});
  return become(in, code.with_lane(repeat(code, in), last, kept));
}

bool operands_alike(const Code& code, const Instruction& in) {
  return operand(code, in, 0).type == operand(code, in, 1).type;
}

template <size_t vector, Op other>
bool from_other_side(Code& code, Instruction& in) {
  if (operand(code, in, vector).type != in.type)
    return on_operand<vector, exchange_lanes>(code, in);
  return exchange_operands(code, in) && to_opcode<other>(code, in);
}

template <Value (*otherwise)(Code&, Value)>
bool commute(Code& code, Instruction& in) {
  return operands_alike(code, in) ? exchange_operands(code, in)
                                  : on_operand<1, otherwise>(code, in);
}

bool carry_signed(Code& code, Instruction& in) {
  const Value a = operand(code, in, 0);
  const Value b = operand(code, in, 1);
  const Value carries = in.op == OpIAddCarry
                            ? code.compare(OpSLessThan, code.binary(OpIAdd, a, b), a)
                            : code.compare(OpSLessThan, a, b);
  const Value carry =
      code.select(carries, code.shader.integers(a.type, 1), code.shader.zero(a.type));
  return become(in, code.with_lane(repeat(code, in), 1, carry));
}

// OpUMulExtended takes no signed type, so this corrects the signed product's high half.
bool extend_unsigned(Code& code, Instruction& in) {
  const Value a = operand(code, in, 0);
  const Value b = operand(code, in, 1);
  const Value product = repeat(code, in);
  Value high = code.emit(OpCompositeExtract, a.type, {product.id, 1});
  const uint32_t top = code.shader.integer_bits(a.type) - 1;
  for (const auto& [one, other] : {std::pair{a, b}, std::pair{b, a}}) {
    const Value sign = with_integer(code, OpShiftRightArithmetic, one, top);
    high = code.binary(OpIAdd, high, code.binary(OpBitwiseAnd, sign, other));
  }
  return become(in, code.with_lane(product, 1, high));
}

bool shift_within_half(Code& code, Instruction& in) {
  const uint32_t mask = code.shader.integer_bits(in.type) / 2 - 1;
  in.operands[1] = with_integer(code, OpBitwiseAnd, operand(code, in, 1), mask).id;
  return true;
}

bool insert_without_clearing(Code& code, Instruction& in) {
  const Value base = operand(code, in, 0);
  return become(in, code.binary(OpBitwiseOr, repeat(code, in), base));
}

bool also_infinite(Code& code, Instruction& in) {
  const Value size = magnitude(code, operand(code, in, 0));
  const float largest = code.shader.is_float32(size.type) ? 0x1.FFFFFEp127F : 65504;
  const Value infinite = with_float(code, OpFOrdGreaterThan, size, largest);
  return become(in, code.binary(OpLogicalOr, repeat(code, in), infinite));
}

bool only_positive(Code& code, Instruction& in) {
  const Value positive = with_float(code, OpFOrdGreaterThan, operand(code, in, 0), 0);
  return become(in, code.binary(OpLogicalAnd, repeat(code, in), positive));
}

bool exchange_choices(Code&, Instruction& in) {
  std::swap(in.operands[1], in.operands[2]);
  return true;
}

template <bool answer>
bool on_nan(Code& code, Instruction& in) {
  const Value first = is_nan(code, operand(code, in, 0));
  const Value either = code.binary(OpLogicalOr, first, is_nan(code, operand(code, in, 1)));
  const Value forcing = answer ? either : unary(code, OpLogicalNot, either);
  return become(in, code.binary(answer ? OpLogicalOr : OpLogicalAnd, repeat(code, in), forcing));
}

bool extend_with_zeros(Code& code, Instruction& in) {
  const uint32_t from = code.shader.integer_bits(operand(code, in, 0).type);
  return from < code.shader.integer_bits(in.type) &&
         become(in, with_integer(code, OpBitwiseAnd, repeat(code, in), ~0U >> (32 - from)));
}

// Either rounding is allowed, so it has to be off by more than one step.
Value enlarge(Code& code, Value value) { return code.binary(OpFMul, value, 1 + 0x1p-8F); }

// On the 32-bit side, since a shader may be able to store the other and not to compute with it.
bool convert_too_large(Code& code, Instruction& in) {
  return code.shader.is_float32(in.type) ? on_result<enlarge>(code, in)
                                         : on_operand<0, enlarge>(code, in);
}

Value make_even(Code& code, Value value) { return with_integer(code, OpBitwiseAnd, value, ~1U); }

bool cast_without_lowest_bit(Code& code, Instruction& in) {
  if (code.shader.integer_bits(in.type)) return on_result<make_even>(code, in);
  return code.shader.integer_bits(operand(code, in, 0).type) && on_operand<0, make_even>(code, in);
}

#define ORDERED_AND_NOT(test)                                 \
  CORE(OpFOrd##test, "becomes OpFUnord" #test, on_nan<true>), \
      CORE(OpFUnord##test, "becomes OpFOrd" #test, on_nan<false>)

constexpr Mutant mutants[] = {
    CORE_TO(OpSNegate, OpNot),
    CORE(OpFNegate, "sets the sign, and does not flip it", on_result<negative_magnitude>),
    CORE(OpIAdd, "loses the carry between its halves", in_separate_halves),
    CORE(OpISub, "loses the borrow between its halves", in_separate_halves),
    CORE(OpIMul, "multiplies only 24 bits of each operand", on_both<keep_24_bits>),
    CORE(OpFAdd, "ignores its second operand's sign", on_operand<1, magnitude>),
    CORE(OpFSub, "ignores its second operand's sign", on_operand<1, magnitude>),
    CORE(OpFMul, "ignores its second operand's sign", on_operand<1, magnitude>),
    CORE(OpFDiv, "ignores its divisor's sign", on_operand<1, magnitude>),
    CORE_TO(OpUDiv, OpSDiv),
    CORE(OpSDiv, "becomes OpUDiv", divide_unsigned),
    CORE_TO(OpUMod, OpSRem),
    CORE(OpSRem, "takes its divisor for a power of two", mask_for_remainder),
    CORE(OpSMod, "takes its divisor for a power of two", mask_for_remainder),
    CORE_TO(OpFRem, OpFMod),
    CORE_TO(OpFMod, OpFRem),
    CORE(OpVectorTimesScalar, "leaves the last lane unscaled", leave_last_unscaled),
    CORE(OpMatrixTimesScalar, "leaves the last column unscaled", leave_last_unscaled),
    CORE(OpVectorTimesMatrix, "transposes a square matrix, and otherwise exchanges two lanes",
         from_other_side<0, OpMatrixTimesVector>),
    CORE(OpMatrixTimesVector, "transposes a square matrix, and otherwise exchanges two lanes",
         from_other_side<1, OpVectorTimesMatrix>),
    CORE(OpMatrixTimesMatrix, "exchanges like operands, and otherwise two columns",
         commute<exchange_columns>),
    CORE(OpOuterProduct, "exchanges like operands, and otherwise two columns",
         commute<exchange_lanes>),
    CORE(OpDot, "leaves out the last lane", on_operand<0, without_last_lane>),
    CORE(OpIAddCarry, "finds the carry by a signed comparison", carry_signed),
    CORE(OpISubBorrow, "finds the borrow by a signed comparison", carry_signed),
    CORE_TO(OpUMulExtended, OpSMulExtended),
    CORE(OpSMulExtended, "becomes OpUMulExtended", extend_unsigned),

    CORE_TO(OpShiftRightLogical, OpShiftRightArithmetic),
    CORE_TO(OpShiftRightArithmetic, OpShiftRightLogical),
    CORE(OpShiftLeftLogical, "takes its count modulo half the width", shift_within_half),
    CORE_TO(OpBitwiseOr, OpBitwiseXor),
    CORE_TO(OpBitwiseXor, OpBitwiseOr),
    CORE(OpBitwiseAnd, "loses the top bit", on_result<without_top_bit>),
    CORE_TO(OpNot, OpSNegate),
    CORE(OpBitFieldInsert, "does not clear the field first", insert_without_clearing),
    CORE_TO(OpBitFieldSExtract, OpBitFieldUExtract),
    CORE_TO(OpBitFieldUExtract, OpBitFieldSExtract),
    CORE(OpBitReverse, "loses its operand's top bit", on_operand<0, without_top_bit>),
    CORE(OpBitCount, "does not count the top bit", on_operand<0, without_top_bit>),

    CORE_TO(OpAny, OpAll),
    CORE_TO(OpAll, OpAny),
    CORE(OpIsNan, "holds for an infinity too", also_infinite),
    CORE(OpIsInf, "misses the negative infinity", only_positive),
    CORE_TO(OpLogicalEqual, OpLogicalAnd),
    CORE_TO(OpLogicalNotEqual, OpLogicalOr),
    CORE_TO(OpLogicalOr, OpLogicalNotEqual),
    CORE_TO(OpLogicalAnd, OpLogicalEqual),
    CORE(OpLogicalNot, "does nothing", pass_through),
    CORE(OpSelect, "exchanges its choices", exchange_choices),
    CORE(OpIEqual, "compares only the low halves", on_both<keep_low_half>),
    CORE(OpINotEqual, "compares only the low halves", on_both<keep_low_half>),
    CORE_TO(OpUGreaterThan, OpSGreaterThan),
    CORE_TO(OpSGreaterThan, OpUGreaterThan),
    CORE_TO(OpULessThan, OpSLessThan),
    CORE_TO(OpSLessThan, OpULessThan),
    CORE_TO(OpUGreaterThanEqual, OpUGreaterThan),
    CORE_TO(OpSGreaterThanEqual, OpSGreaterThan),
    CORE_TO(OpULessThanEqual, OpULessThan),
    CORE_TO(OpSLessThanEqual, OpSLessThan),
    ORDERED_AND_NOT(Equal),
    ORDERED_AND_NOT(NotEqual),
    ORDERED_AND_NOT(LessThan),
    ORDERED_AND_NOT(GreaterThan),
    ORDERED_AND_NOT(LessThanEqual),
    ORDERED_AND_NOT(GreaterThanEqual),

    CORE(OpConvertFToU, "rounds to the nearest", on_operand<0, through<GLSLstd450RoundEven>>),
    CORE(OpConvertFToS, "rounds down", on_operand<0, through<GLSLstd450Floor>>),
    CORE_TO(OpConvertSToF, OpConvertUToF),
    CORE_TO(OpConvertUToF, OpConvertSToF),
    CORE_TO(OpUConvert, OpSConvert),
    CORE(OpSConvert, "becomes OpUConvert", extend_with_zeros),
    CORE(OpFConvert, "comes out too large by one part in 256", convert_too_large),
    CORE(OpQuantizeToF16, "does nothing", pass_through),
    CORE(OpBitcast, "loses the lowest bit", cast_without_lowest_bit),
};

}  // namespace

std::span<const Mutant> number_mutants() { return mutants; }

}  // namespace tileproof::layer
