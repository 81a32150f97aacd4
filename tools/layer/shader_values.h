// Small computations that miscompilations and mutants share. Several take the long way round,
// because a driver would fold the short one back into what was there.
#pragma once

#include "float_rules.h"

namespace tileproof::layer {

// A hook that runs `edit` on each instruction.
template <bool (*edit)(Code&, Instruction&)>
bool at_each(Shader& shader) {
  return shader.rewrite(edit);
}

// Counts from an extended instruction's first argument.
Id& argument(Instruction& instruction, size_t index);
Value operand(const Code& code, const Instruction& instruction, size_t index);
bool is_constant(const Shader& shader, Id id);
bool has_invariant(const Shader& shader);
bool is_arithmetic(Op op);  // From OpSNegate to OpDot.
bool is_derivative(Op op);

// Emits the instruction as it stands, with its decorations, under a new id.
Value repeat(Code& code, const Instruction& instruction);
// Makes the instruction a copy of the value. Returns true, for a hook to pass on.
bool become(Instruction& instruction, Value value);

Value unary(Code& code, Op op, Value value);
Value with_integer(Code& code, Op op, Value value, uint32_t number);
Value with_float(Code& code, Op comparison, Value value, float number);
Value bits_of(Code& code, Value value);  // As unsigned integers of the same width.
Value cast(Code& code, Value value, Id type);
Value is_nan(Code& code, Value value);
// An integer with its lowest bit flipped, a float or boolean negated, and zero for anything else.
Value spoil(Code& code, Value value);
// Exchanges a vector's first two lanes, and spoils a scalar.
Value exchange_lanes(Code& code, Value value);
Value round_half_away(Code& code, Value value);
Value without_negative_zero(Code& code, Value value);  // For 32-bit floats.

// One rounding that no compiler may merge with another.
Value precisely(Code& code, const FloatRules& rules, Op op, Value a, Value b);
// A sum or difference of 32-bit floats, with an operand's multiplication fused into it.
// `product` is that operand's index.
Value fuse(Code& code, const FloatRules& rules, const Instruction& sum, size_t product);

// The same derivative or width for a whole quad, from its first row and column.
Value coarse_derivative(Code& code, const Instruction& derivative);

}  // namespace tileproof::layer
