// Miscompiled branches, loops, discards and calls.
#include <map>

#include "access_chains.h"
#include "control_flow.h"
#include "fault.h"
#include "shader_values.h"

namespace tileproof::layer {
namespace {

using enum Kind;
using enum spv::Op;

bool negate_each_part(Code& code, Instruction& in) {
  if (in.op != OpLogicalNot) return false;
  const Instruction compound = code.shader.definition(in.operands[0]);
  if (compound.op != OpLogicalAnd && compound.op != OpLogicalOr) return false;
  const Value first = unary(code, OpLogicalNot, operand(code, compound, 0));
  const Value second = unary(code, OpLogicalNot, operand(code, compound, 1));
  return become(in, code.binary(compound.op, first, second));
}

template <Jump jump, uint32_t loops>
bool lose_jumps(Shader& shader) {
  return never_take(shader, [](const GuardedJump& found) {
    return found.jump == jump && found.loops >= loops && !found.is_loop_test;
  });
}

bool return_for_discard(Code& code, Instruction& in) {
  const bool ends = in.op == OpKill || in.op == OpTerminateInvocation;
  if (!ends || code.in_function == code.shader.entry_function()) return false;
  in = code.early_return();
  return true;
}

// A driver's ended lanes may go on computing, so this zeroes what they give their neighbours.
bool end_demoted_lanes(Shader& shader) {
  Id demoted = 0;
  shader.rewrite([&](Code& code, const Instruction& in) {
    if (in.op != OpDemoteToHelperInvocation) return false;
    const Id boolean = shader.bool_type();
    if (!demoted) demoted = shader.add_private(shader.zero(boolean));
    code.store(demoted, {boolean, shader.declare(OpConstantTrue, boolean, {})});
    return true;
  });
  return demoted && shader.rewrite([&](Code& code, Instruction& in) {
    if (!is_derivative(in.op) && in.op != OpImageSampleImplicitLod) return false;
    Id& shared = in.operands[is_derivative(in.op) ? 0 : 1];
    const Value given = shader.value(shared);
    shared = code.select(code.load(demoted), shader.zero(given.type), given).id;
    return true;
  });
}

bool lose_partial_store(Code& code, Instruction& in) {
  if (in.op != OpStore) return false;
  const Instruction root = root_of(code.shader, in.operands[0]);
  if (root.op != OpFunctionParameter || root.id == in.operands[0]) return false;
  in = {};
  return true;
}

// The variable behind an argument that is an image, a sampler or a pointer to one; otherwise 0.
Id resource_behind(const Shader& shader, Id passed) {
  Instruction source = shader.definition(passed);
  if (source.op == OpLoad) source = shader.definition(source.operands[0]);
  const bool is_resource =
      source.op == OpVariable && source.operands[0] == word(spv::StorageClass::UniformConstant);
  return is_resource ? source.id : 0;
}

bool keep_first_image(Shader& shader) {
  std::map<std::pair<Id, size_t>, Id> first_given;  // By function and operand.
  return shader.rewrite([&](Code& code, Instruction& call) {
    bool changed = false;
    for (size_t i = 1; call.op == OpFunctionCall && i < call.operands.size(); ++i) {
      const Id own = resource_behind(shader, call.operands[i]);
      if (!own) continue;
      const Id first = first_given.try_emplace({call.operands[0], i}, own).first->second;
      if (first == own) continue;
      call.operands[i] = call.operands[i] == own ? first : code.load(first).id;
      changed = true;
    }
    return changed;
  });
}

const Faults faults{
    {"negation_keeps_connective",
     wrong,
     "The negation of an AND or an OR negates both parts, and keeps the connective.",
     {.shader = at_each<negate_each_part>}},
    {"falling_case_skipped",
     wrong,
     "A switch that should enter a case which falls through enters the next one.",
     {.shader = skip_falling_cases}},
    {"continue_not_taken",
     wrong,
     "A branch that leads straight to a continue is never taken.",
     {.shader = lose_jumps<Jump::loop_continue, 1>}},
    {"inner_break_not_taken",
     wrong,
     "In a nested loop, a branch that leads straight to a break is never taken.",
     {.shader = lose_jumps<Jump::loop_break, 2>}},
    {"return_in_loop_not_taken",
     wrong,
     "In a loop, a branch that leads straight to a return is never taken.",
     {.shader = lose_jumps<Jump::early_return, 1>}},
    {"discard_in_loop_not_taken",
     wrong,
     "In a loop, a branch that leads straight to a discard or a demotion is never taken.",
     {.shader = lose_jumps<Jump::discard, 1>}},
    {"discard_in_function_returns",
     wrong,
     "A discard in a called function only returns from it.",
     {.shader = at_each<return_for_discard>}},
    {"demote_ends_helpers",
     wrong,
     "A demoted fragment gives zero to its neighbours' derivatives and levels of detail.",
     {.shader = end_demoted_lanes}},
    {"partial_store_to_parameter_lost",
     wrong,
     "A store to a part of what a pointer parameter names is lost.",
     {.shader = at_each<lose_partial_store>}},
    {"image_parameter_keeps_first",
     wrong,
     "Every call of a function gets the image or sampler that its first call passed.",
     {.shader = keep_first_image}},
};

}  // namespace
}  // namespace tileproof::layer
