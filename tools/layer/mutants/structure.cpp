// Mutants of composites, control flow and functions.
#include <algorithm>

#include "access_chains.h"
#include "control_flow.h"
#include "mutants/table.h"

namespace tileproof::layer {
namespace {

using enum spv::Op;

bool miss_last_lane(Code& code, Instruction& in) {
  const uint32_t lanes = code.shader.lanes_of(operand(code, in, 0).type);
  const Value index = code.shader.value(in.operands.back());
  const Value most = code.shader.integers(index.type, lanes - 2);
  in.operands.back() = code.glsl(GLSLstd450UMin, index, {most.id}).id;
  return true;
}

bool exchange_last_two(Instruction& in) {
  Id& last = in.operands.back();
  Id& before = in.operands[in.operands.size() - 2];
  std::swap(last, before);
  return last != before;
}

bool exchange_last_selectors(Code&, Instruction& in) { return exchange_last_two(in); }

bool exchange_last_constituents(Code& code, Instruction& in) {
  const size_t count = in.operands.size();
  return count > 1 && operand(code, in, count - 1).type == operand(code, in, count - 2).type &&
         exchange_last_two(in);
}

template <size_t composite>
bool take_last_but_one(Code& code, Instruction& in) {
  Instruction container = code.shader.definition(operand(code, in, composite).type);
  for (size_t i = composite + 1; i + 1 < in.operands.size(); ++i) {
    const uint32_t member = container.op == OpTypeStruct ? in.operands[i] : 0;
    container = code.shader.definition(container.operands[member]);
  }
  uint32_t& index = in.operands.back();
  if (!index || index + 1 != length_of(code.shader, container)) return false;
  --index;
  return true;
}

bool is_plain_value(const Shader& shader, Id type) {
  const Op op = shader.definition(type).op;
  return op >= OpTypeBool && op <= OpTypeMatrix;
}

bool spoil_copy(Code& code, Instruction& in) {
  return is_plain_value(code.shader, in.type) && on_operand<0, spoil>(code, in);
}

bool transpose_wrongly(Code& code, Instruction& in) {
  return operand(code, in, 0).type == in.type ? pass_through(code, in)
                                              : on_result<exchange_columns>(code, in);
}

bool known_at_function_start(const Code& code, Id id) {
  const auto& emitted = code.emitted;
  auto at = std::ranges::find(emitted, code.in_function, &Instruction::id);
  for (int labels = 0; at != emitted.end() && labels < 2; ++at) {
    if (at->id == id) return true;
    labels += at->op == OpLabel;
  }
  return is_constant(code.shader, id);
}

// A value has to dominate the edge that it arrives by. So it changes places with another phi's on
// the same edge, or with its own phi's other value where both dominate every edge.
bool exchange_arrivals(Code& code, Instruction& phi) {
  Words& own = phi.operands;
  const size_t last = own.size() - 2;
  for (auto other = code.emitted.rbegin(); other->op == OpPhi; ++other) {
    if (other->type != phi.type || other->operands.back() != own.back()) continue;
    std::swap(other->operands[last], own[last]);
    return true;
  }
  if (!last || !known_at_function_start(code, own[0]) ||
      !known_at_function_start(code, own[last])) {
    return false;
  }
  std::swap(own[0], own[last]);
  return true;
}

// By the condition, since the order of blocks follows that of the targets.
bool exchange_targets(Code& code, Instruction& branch) {
  const Instruction merge = take_merge(code);
  on_operand<0, spoil>(code, branch);
  code.emitted.push_back(merge);
  return true;
}

bool exchange_cases(Code& code, Instruction& choice) {
  Words& operands = choice.operands;
  if (code.shader.integer_bits(operand(code, choice, 0).type) > 32) return false;
  for (size_t at = 4; at < operands.size(); at += 2) {
    if (operands[at + 1] == operands[3]) continue;
    std::swap(operands[2], operands[at]);
    return true;
  }
  if (operands.size() != 4) return false;
  operands[2] ^= 1;
  return true;
}

bool only_return(Code& code, Instruction& in) {
  in = code.early_return();
  return true;
}

bool skip_early_returns(Shader& shader) {
  return never_take(shader, [](const GuardedJump& j) { return j.jump == Jump::early_return; });
}

bool drop_void_call(Code& code, Instruction& call) {
  if (code.shader.definition(call.type).op != OpTypeVoid) return false;
  // An instruction with the same id keeps names and decorations valid.
  call = {OpUndef, code.shader.uint_type(), call.id};
  return true;
}

bool exchange_parameters(Code& code, Instruction& parameter) {
  for (auto other = code.emitted.rbegin(); other->op == OpFunctionParameter; ++other) {
    if (other->type != parameter.type) continue;
    std::swap(other->id, parameter.id);
    return true;
  }
  return false;
}

constexpr Mutant mutants[] = {
    CORE(OpVectorExtractDynamic, "takes the last lane but one for the last", miss_last_lane),
    CORE(OpVectorInsertDynamic, "takes the last lane but one for the last", miss_last_lane),
    CORE(OpVectorShuffle, "exchanges its last two lanes", exchange_last_selectors),
    CORE(OpCompositeConstruct, "exchanges its last two parts, if they are alike",
         exchange_last_constituents),
    CORE(OpCompositeExtract, "takes the last element but one for the last", take_last_but_one<0>),
    CORE(OpCompositeInsert, "takes the last element but one for the last", take_last_but_one<1>),
    CORE(OpCopyObject, "flips a bit of its copy", spoil_copy),
    CORE(OpTranspose, "leaves a square matrix alone, and otherwise exchanges two columns",
         transpose_wrongly),

    CORE(OpPhi, "exchanges two of its values, or one with another phi", exchange_arrivals),
    CORE_KEPT(OpLoopMerge),
    CORE_KEPT(OpSelectionMerge),
    CORE_KEPT(OpLabel),
    CORE_KEPT(OpBranch),
    CORE(OpBranchConditional, "exchanges its targets", exchange_targets),
    CORE(OpSwitch, "exchanges the values of two cases", exchange_cases),
    CORE(OpKill, "only returns", only_return),
    CORE(OpReturn, "is not reached where a branch leads straight to a return", nullptr,
         skip_early_returns),
    CORE(OpReturnValue, "flips a bit of a number, and zeroes anything else", on_operand<0, spoil>),
    CORE_KEPT(OpUnreachable),

    CORE_KEPT(OpFunction),
    CORE(OpFunctionParameter, "changes places with another of its type", exchange_parameters),
    CORE_KEPT(OpFunctionEnd),
    CORE(OpFunctionCall, "is dropped if it returns nothing", drop_void_call),
};

}  // namespace

std::span<const Mutant> structure_mutants() { return mutants; }

}  // namespace tileproof::layer
