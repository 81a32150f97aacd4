#include "float_rules.h"

namespace tileproof::layer {
namespace {

using spv::Decoration;
using spv::ExecutionMode;

constexpr uint32_t may_rearrange = word(Freedom::AllowContract | Freedom::AllowReassoc |
                                        Freedom::AllowRecip | Freedom::AllowTransform);
constexpr uint32_t may_ignore_specials = word(Freedom::NSZ | Freedom::NotInf | Freedom::NotNaN);

// Of the instructions that compute a float, those that SignedZeroInfNanPreserve leaves free.
bool exempt_from_preserving(Op op) {
  return op == Op::OpExtInst || op == Op::OpFRem || op == Op::OpFMod;
}

}  // namespace

FloatRules::FloatRules(const Shader& shader) : shader_(shader) {
  for (const Instruction& note : shader.head) {
    if (note.op != Op::OpExecutionMode && note.op != Op::OpExecutionModeId) continue;
    const auto kind = static_cast<ExecutionMode>(note.operands[1]);
    if (kind == ExecutionMode::FPFastMathDefault) {
      const Instruction mask = shader.definition(note.operands[3]);
      modes_.push_back({kind, shader.float_bits(note.operands[2]),
                        mask.op == Op::OpConstant ? mask.operands[0] : 0});
    } else if (kind >= ExecutionMode::DenormPreserve && kind <= ExecutionMode::RoundingModeRTZ) {
      modes_.push_back({kind, note.operands[2]});
    }
  }
}

bool FloatRules::has_fast_math_default() const {
  for (const Mode& mode : modes_) {
    if (mode.kind == ExecutionMode::FPFastMathDefault) return true;
  }
  return false;
}

bool FloatRules::fixes_rounding_or_denormals() const {
  for (const Mode& mode : modes_) {
    if (mode.kind != ExecutionMode::FPFastMathDefault &&
        mode.kind != ExecutionMode::SignedZeroInfNanPreserve) {
      return true;
    }
  }
  return false;
}

uint32_t FloatRules::freedoms(const Instruction& instruction) const {
  const uint32_t own = shader_.decoration(instruction.id, Decoration::FPFastMathMode);
  if (own != absent) return own;
  uint32_t bits = shader_.float_bits(instruction.type);
  if (!bits) bits = shader_.float_bits(shader_.value(instruction.operands[0]).type);
  bool preserves = false;
  for (const Mode& mode : modes_) {
    if (mode.bits != bits) continue;
    if (mode.kind == ExecutionMode::FPFastMathDefault) return mode.freedoms;
    preserves |= mode.kind == ExecutionMode::SignedZeroInfNanPreserve;
  }
  // A default for one type leaves the others with no freedom.
  if (has_fast_math_default()) return 0;
  const bool precise = shader_.decoration(instruction.id, Decoration::NoContraction) != absent;
  return (precise ? 0 : may_rearrange) |
         (preserves && !exempt_from_preserving(instruction.op) ? 0 : may_ignore_specials);
}

bool FloatRules::allows(const Instruction& instruction, Freedom freedom) const {
  return (freedoms(instruction) & word(freedom)) == word(freedom);
}

}  // namespace tileproof::layer
