// The instructions that the suite should hold, each with a near neighbour that is wrong.
#pragma once

#include <span>

#include "shader_values.h"

namespace tileproof::layer {

// Changes one use of the instruction, and returns whether it could.
using Swap = bool (*)(Code&, Instruction&);

struct Mutant {
  Op op;
  GLSLstd450 function;  // Where `op` is OpExtInst.
  const char* instruction;
  const char* name = nullptr;  // Null, like all below, where there is no behaviour to swap.
  const char* summary = nullptr;
  Swap swap = nullptr;
  bool (*edit)(Shader&) = nullptr;  // In place of `swap`, where one use does not show enough.

  bool matches(const Instruction& other) const {
    return op == Op::OpExtInst ? other.is_glsl(function) : other.op == op;
  }
};

#define TILEPROOF_MUTANT(op, function, text, effect, ...) \
  Mutant { op, function, text, "swap." text, text " " effect ".", __VA_ARGS__ }
#define CORE(op, effect, ...) TILEPROOF_MUTANT(Op::op, GLSLstd450Bad, #op, effect, __VA_ARGS__)
#define CORE_TO(op, other) CORE(op, "becomes " #other, to_opcode<Op::other>)
#define CORE_KEPT(op) \
  Mutant { Op::op, GLSLstd450Bad, #op }
#define GLSL(function, effect, ...) \
  TILEPROOF_MUTANT(Op::OpExtInst, GLSLstd450##function, #function, effect, __VA_ARGS__)
#define GLSL_TO(function, other) GLSL(function, "becomes " #other, to_function<GLSLstd450##other>)
#define GLSL_KEPT(function) \
  Mutant { Op::OpExtInst, GLSLstd450##function, #function }

// The common opcodes are those of SPIR-V's core grammar below 260, in the classes Arithmetic, Bit,
// Relational_and_Logical, Conversion, Composite, Control-Flow, Derivative, Image and Function, that
// need no capability beyond Shader, Matrix, ImageQuery or DerivativeControl.
std::span<const Mutant> number_mutants();
std::span<const Mutant> structure_mutants();
std::span<const Mutant> image_mutants();
std::span<const Mutant> extended_mutants();  // All of GLSL.std.450.
const std::vector<Mutant>& all_mutants();

template <Op other>
bool to_opcode(Code&, Instruction& in) {
  in.op = other;
  return true;
}

template <GLSLstd450 other>
bool to_function(Code&, Instruction& in) {
  in.operands[1] = other;
  return true;
}

template <Value (*map)(Code&, Value)>
bool on_result(Code& code, Instruction& in) {
  return become(in, map(code, repeat(code, in)));
}

template <size_t index, Value (*map)(Code&, Value)>
bool on_operand(Code& code, Instruction& in) {
  argument(in, index) = map(code, operand(code, in, index)).id;
  return true;
}

inline bool exchange_operands(Code&, Instruction& in) {
  std::swap(argument(in, 0), argument(in, 1));
  return true;
}

inline bool pass_through(Code& code, Instruction& in) { return become(in, operand(code, in, 0)); }

inline Value magnitude(Code& code, Value value) { return code.glsl(GLSLstd450FAbs, value); }

inline Value doubled(Code& code, Value value) { return code.binary(Op::OpFMul, value, 2.0F); }

inline Value without_last_lane(Code& code, Value vector) {
  return code.with_lane(vector, code.shader.lanes_of(vector.type) - 1,
                        code.shader.zero(code.shader.scalar_of(vector.type)));
}

inline Value exchange_columns(Code& code, Value matrix) {
  const Id column = code.shader.definition(matrix.type).operands[0];
  const Value first = code.emit(Op::OpCompositeExtract, column, {matrix.id, 0});
  const Value second = code.emit(Op::OpCompositeExtract, column, {matrix.id, 1});
  return code.with_lane(code.with_lane(matrix, 0, second), 1, first);
}

}  // namespace tileproof::layer
