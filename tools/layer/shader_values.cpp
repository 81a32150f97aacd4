#include "shader_values.h"

namespace tileproof::layer {
namespace {

using enum spv::Op;

constexpr uint32_t sign_bit = 0x80000000;
constexpr uint32_t infinity_bits = 0x7F800000;

size_t first_argument(const Instruction& instruction) {
  return instruction.op == OpExtInst ? 2 : 0;
}

// Spreads what the quad's first row or column holds. The other one gives zero, so that a fine
// derivative across them is exact.
Value from_first(Code& code, Value value, uint32_t axis) {
  const Value parity = with_integer(code, OpBitwiseAnd, code.lane(code.pixel(), axis), 1);
  const Value second = code.compare(OpINotEqual, parity, code.shader.integer(0));
  const Value masked =
      code.select(second, code.shader.floats(value.type, {-0.0F}), unary(code, OpFNegate, value));
  return unary(code, axis ? OpDPdyFine : OpDPdxFine, masked);
}

}  // namespace

Id& argument(Instruction& instruction, size_t index) {
  return instruction.operands[first_argument(instruction) + index];
}

Value operand(const Code& code, const Instruction& instruction, size_t index) {
  return code.shader.value(instruction.operands[first_argument(instruction) + index]);
}

bool is_constant(const Shader& shader, Id id) {
  const Op op = shader.definition(id).op;
  return op >= OpConstantTrue && op <= OpConstantNull;
}

bool has_invariant(const Shader& shader) {
  for (const Instruction& note : shader.head) {
    const size_t at = note.op == OpDecorate ? 1 : note.op == OpMemberDecorate ? 2 : 0;
    if (at && note.operands[at] == word(spv::Decoration::Invariant)) return true;
  }
  return false;
}

bool is_arithmetic(Op op) { return op >= OpSNegate && op <= OpDot; }

bool is_derivative(Op op) { return op >= OpDPdx && op <= OpFwidthCoarse; }

Value repeat(Code& code, const Instruction& instruction) {
  const Value result = code.emit(instruction.op, instruction.type, instruction.operands);
  code.shader.copy_decorations(instruction.id, result.id);
  return result;
}

bool become(Instruction& instruction, Value value) {
  instruction = {OpCopyObject, instruction.type, instruction.id, {value.id}};
  return true;
}

Value unary(Code& code, Op op, Value value) { return code.emit(op, value.type, {value.id}); }

Value with_integer(Code& code, Op op, Value value, uint32_t number) {
  return code.binary(op, value, code.shader.integers(value.type, number));
}

Value with_float(Code& code, Op comparison, Value value, float number) {
  return code.compare(comparison, value, code.shader.floats(value.type, {number}));
}

Value bits_of(Code& code, Value value) {
  Shader& shader = code.shader;
  const uint32_t width = shader.float_bits(value.type) + shader.integer_bits(value.type);
  const Id scalar = shader.declare(OpTypeInt, 0, {width, 0});
  return cast(code, value, shader.vector_of(scalar, shader.lanes_of(value.type)));
}

Value cast(Code& code, Value value, Id type) {
  return value.type == type ? value : code.emit(OpBitcast, type, {value.id});
}

Value is_nan(Code& code, Value value) {
  Shader& shader = code.shader;
  if (!shader.is_float32(value.type)) {
    const Id wide = shader.vector_of(shader.float_type(), shader.lanes_of(value.type));
    value = code.emit(OpFConvert, wide, {value.id});
  }
  const Value size = with_integer(code, OpBitwiseAnd, bits_of(code, value), ~sign_bit);
  return code.compare(OpUGreaterThan, size, shader.integers(size.type, infinity_bits));
}

Value spoil(Code& code, Value value) {
  Shader& shader = code.shader;
  if (shader.integer_bits(value.type)) return with_integer(code, OpBitwiseXor, value, 1);
  if (shader.float_bits(value.type)) return unary(code, OpFNegate, value);
  const bool boolean = shader.definition(shader.scalar_of(value.type)).op == OpTypeBool;
  return boolean ? unary(code, OpLogicalNot, value) : shader.zero(value.type);
}

Value exchange_lanes(Code& code, Value value) {
  const uint32_t lanes = code.shader.lanes_of(value.type);
  if (lanes == 1) return spoil(code, value);
  Words operands{value.id, value.id, 1, 0};
  for (uint32_t i = 2; i < lanes; ++i) operands.push_back(i);
  return code.emit(OpVectorShuffle, value.type, operands);
}

Value round_half_away(Code& code, Value value) {
  const Value whole = code.glsl(GLSLstd450Trunc, value);
  const Value rest = code.glsl(GLSLstd450FAbs, code.binary(OpFSub, value, whole));
  return code.select(with_float(code, OpFOrdEqual, rest, 0.5F),
                     code.binary(OpFAdd, whole, code.glsl(GLSLstd450FSign, value)),
                     code.glsl(GLSLstd450RoundEven, value));
}

Value without_negative_zero(Code& code, Value value) {
  const Value bits = bits_of(code, value);
  const Value negative_zero =
      code.compare(OpIEqual, bits, code.shader.integers(bits.type, sign_bit));
  return cast(code, code.select(negative_zero, code.shader.zero(bits.type), bits), value.type);
}

Value precisely(Code& code, const FloatRules& rules, Op op, Value a, Value b) {
  const Value result = code.binary(op, a, b);
  if (rules.has_fast_math_default()) {
    code.shader.decorate(result.id, spv::Decoration::FPFastMathMode, {0});
  } else {
    code.shader.decorate(result.id, spv::Decoration::NoContraction);
  }
  return result;
}

// A driver may split Fma, so this recovers both rounding errors: Dekker's product and Knuth's sum.
Value fuse(Code& code, const FloatRules& rules, const Instruction& sum, size_t product) {
  const auto add = [&](Value a, Value b) { return precisely(code, rules, OpFAdd, a, b); };
  const auto minus = [&](Value a, Value b) { return precisely(code, rules, OpFSub, a, b); };
  const auto times = [&](Value a, Value b) { return precisely(code, rules, OpFMul, a, b); };
  const auto upper_half = [&](Value value) {
    return cast(code, with_integer(code, OpBitwiseAnd, bits_of(code, value), ~0xFFFU), value.type);
  };
  const Instruction factors = code.shader.definition(sum.operands[product]);
  Value a = operand(code, factors, 0);
  const Value b = operand(code, factors, 1);
  Value c = operand(code, sum, 1 - product);
  if (sum.op == OpFSub) {
    Value& subtracted = product ? a : c;
    subtracted = unary(code, OpFNegate, subtracted);
  }

  const Value rounded = times(a, b);
  const Value a_high = upper_half(a);
  const Value b_high = upper_half(b);
  const Value a_low = minus(a, a_high);
  const Value b_low = minus(b, b_high);
  Value lost = minus(times(a_high, b_high), rounded);
  lost = add(lost, times(a_high, b_low));
  lost = add(lost, times(a_low, b_high));
  lost = add(lost, times(a_low, b_low));
  const Value total = add(rounded, c);
  const Value c_kept = minus(total, rounded);
  const Value product_lost = minus(rounded, minus(total, c_kept));
  lost = add(lost, add(product_lost, minus(c, c_kept)));

  // The errors are exact only away from underflow and overflow, and a zero keeps its sign.
  const auto size = [&](Value value) { return code.glsl(GLSLstd450FAbs, value); };
  Value usable = with_float(code, OpFOrdGreaterThan, size(lost), 0);
  for (const Value within : {with_float(code, OpFOrdGreaterThan, size(rounded), 0x1p-60F),
                             with_float(code, OpFOrdLessThan, size(total), 0x1p60F)}) {
    usable = code.binary(OpLogicalAnd, usable, within);
  }
  return code.select(usable, add(total, lost), total);
}

Value coarse_derivative(Code& code, const Instruction& derivative) {
  code.shader.add_capability(spv::Capability::DerivativeControl);
  const Value value = operand(code, derivative, 0);
  const auto along = [&](uint32_t axis) {
    return from_first(code, unary(code, axis ? OpDPdyFine : OpDPdxFine, value), 1 - axis);
  };
  // The opcodes come in threes: x, y and width.
  const uint32_t axis = (word(derivative.op) - word(OpDPdx)) % 3;
  if (axis < 2) return along(axis);
  const Value across = code.glsl(GLSLstd450FAbs, along(0));
  return code.binary(OpFAdd, across, code.glsl(GLSLstd450FAbs, along(1)));
}

}  // namespace tileproof::layer
