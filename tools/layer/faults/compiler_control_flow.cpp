// Miscompiled loops, switches and calls.
#include "compiler_dataflow.h"

namespace tileproof::layer {
namespace {

using namespace dataflow;
using enum Kind;

struct Loop {
  Id header;
  Id merge;
  Id continuing;
};

std::vector<Loop> loops_of(const Shader& shader) {
  std::vector<Loop> loops;
  Id label = 0;
  for (const Instruction& in : shader.body) {
    if (in.op == Op::OpLabel) label = in.id;
    if (in.op == Op::OpLoopMerge) loops.push_back({label, in.operands[0], in.operands[1]});
  }
  return loops;
}

// Like Shader::rewrite, for conditional branches and switches: `edit(code, branch, merge)`.
// New code goes before the merge instruction, which has to stay next to its branch.
template <class Edit>
bool rewrite_branches(Shader& shader, Edit edit) {
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (in.op != Op::OpBranchConditional && in.op != Op::OpSwitch) return false;
    const Instruction before = code.emitted.back();
    const bool merges = before.op == Op::OpSelectionMerge || before.op == Op::OpLoopMerge;
    if (merges) code.emitted.pop_back();
    const bool changed = edit(code, in, merges ? before.operands[0] : 0);
    if (merges) code.emitted.push_back(before);
    return changed;
  });
}

// Sends a conditional branch to one of its sides wherever `condition` holds.
void force(Code& code, Instruction& branch, bool side, Value condition) {
  const Value own{condition.type, branch.operands[0]};
  if (!side) condition = code.emit(Op::OpLogicalNot, condition.type, {condition.id});
  branch.operands[0] = code.binary(side ? Op::OpLogicalOr : Op::OpLogicalAnd, own, condition).id;
}

// A wrong path or value may keep a loop from ending, and a hang is not what these faults are.
void bound_loops(Shader& shader) {
  constexpr uint32_t most_exit_tests = 1 << 16;
  const auto loops = loops_of(shader);
  if (loops.empty()) return;
  const auto blocks = blocks_of(shader);
  const auto leaves = [&](Id label) {
    while (std::ranges::find(loops, label, &Loop::merge) == loops.end()) {
      if (std::ranges::find(loops, label, &Loop::header) != loops.end()) return false;
      const Instruction& end = shader.body[blocks.at(label).last];
      if (end.op != Op::OpBranch) return end.op == Op::OpReturn || end.op == Op::OpReturnValue;
      label = end.operands[0];
    }
    return true;
  };
  const Id tests = shader.add_private(shader.zero(shader.uint_type()));
  rewrite_branches(shader, [&](Code& code, Instruction& branch, Id) {
    if (branch.op != Op::OpBranchConditional) return false;
    const bool side = leaves(branch.operands[1]);
    if (side == leaves(branch.operands[2])) return false;
    const Value count = code.binary(Op::OpIAdd, code.load(tests), shader.integer(1));
    code.store(tests, count);
    force(code, branch, side,
          code.compare(Op::OpUGreaterThan, count, shader.integer(most_exit_tests)));
    return true;
  });
}

// SPIRV-Cross issue 793, "Phi operations that swap values": the copies are made one by one.
bool swap_without_temporary(Shader& shader, const Graph& graph) {
  const auto blocks = blocks_of(shader);
  bool changed = false;
  for (const Loop& loop : loops_of(shader)) {
    const Block& header = blocks.at(loop.header);
    const auto from_back_edge = [&](Instruction& phi) -> Id& {
      size_t at = 0;
      while (phi.operands[at + 1] != header.predecessors.back()) at += 2;
      return phi.operands[at];
    };
    for (size_t second = header.first; second < header.last; ++second) {
      for (size_t first = header.first; first < second; ++first) {
        Instruction& early = shader.body[first];
        Instruction& late = shader.body[second];
        if (early.op != Op::OpPhi || late.op != Op::OpPhi) continue;
        changed |= set_if(graph.source(from_back_edge(early)).id == late.id &&
                              graph.source(from_back_edge(late)).id == early.id,
                          from_back_edge(late), late.id);
      }
    }
  }
  if (changed) bound_loops(shader);
  return changed;
}

// Mesa db4a29d078f, "spirv: fix emitting switch cases that directly jump to the merge block".
bool fall_out_of_empty_case(Shader& shader, const Graph& graph) {
  const auto blocks = blocks_of(shader);
  const auto is_empty = [&](Id label, Id merge) {
    if (label == merge) return true;
    const Block& block = blocks.at(label);
    for (size_t at = block.first + 1; at < block.last; ++at) {
      if (shader.body[at].op != Op::OpCopyObject && shader.body[at].op != Op::OpLine) return false;
    }
    const Instruction& end = shader.body[block.last];
    return end.op == Op::OpBranch && end.operands[0] == merge;
  };
  const bool changed = rewrite_branches(shader, [&](Code& code, Instruction& in, Id merge) {
    if (in.op != Op::OpSwitch || graph.bits(in.operands[0]) != 32) return false;
    const Value selector = graph.value(in.operands[0]);
    const auto number = [&](size_t at) {
      return Value{selector.type, shader.declare(Op::OpConstant, selector.type, {in.operands[at]})};
    };
    for (size_t at = 2; at + 2 < in.operands.size(); at += 2) {
      if (!is_empty(in.operands[at + 1], merge) || is_empty(in.operands[at + 3], merge)) continue;
      const Value taken = code.compare(Op::OpIEqual, selector, number(at));
      in.operands[0] = code.select(taken, number(at + 2), {selector.type, in.operands[0]}).id;
    }
    return in.operands[0] != selector.id;
  });
  if (changed) bound_loops(shader);
  return changed;
}

// Mesa 55d80bc20ab, "intel/compiler: Don't predicate a WHILE if there is a CONT", found by
// GraphicsFuzz. That the stale predicate ends the loop is a guess.
bool leave_at_continue(Shader& shader, const Graph&) {
  bool changed = false;
  for (const Loop& loop : loops_of(shader)) {
    const auto blocks = blocks_of(shader);
    const Block& continuing = blocks.at(loop.continuing);
    const size_t back_edge = blocks.at(blocks.at(loop.header).predecessors.back()).last;
    if (loop.continuing == loop.header || continuing.predecessors.size() < 2 ||
        shader.body[back_edge].op != Op::OpBranchConditional) {
      continue;
    }
    // The last way in is the end of the body, and each of the others is a continue statement.
    Instruction continued{Op::OpPhi, shader.bool_type(), shader.new_id()};
    for (const Id before : continuing.predecessors) {
      const Op truth =
          before == continuing.predecessors.back() ? Op::OpConstantFalse : Op::OpConstantTrue;
      continued.operands.insert(continued.operands.end(),
                                {shader.declare(truth, continued.type, {}), before});
    }
    Code code(shader);
    Instruction& branch = shader.body[back_edge];
    force(code, branch, branch.operands[1] == loop.merge, {continued.type, continued.id});
    shader.body.insert(shader.body.begin() + back_edge, code.emitted.begin(), code.emitted.end());
    shader.body.insert(shader.body.begin() + continuing.first + 1, continued);
    changed = true;
  }
  return changed;
}

// Slang pull request 5953: a loop's greatest trip count was worked out from a specialization
// constant's default. That the loop then stops there is a guess.
bool stop_at_default(Shader& shader, const Graph& graph) {
  const auto loops = loops_of(shader);
  const auto ends_loop = [&](const Instruction& user) {
    return user.op == Op::OpBranchConditional &&
           std::ranges::find(loops, user.operands[2], &Loop::merge) != loops.end();
  };
  return shader.rewrite([&](Code& code, Instruction& in) {
    const bool is_signed = in.op == Op::OpSLessThan || in.op == Op::OpSLessThanEqual;
    if (!is_signed && in.op != Op::OpULessThan && in.op != Op::OpULessThanEqual) return false;
    const Instruction& limit = graph.source(in.operands[1]);
    if (limit.op != Op::OpSpecConstant || graph.source(in.operands[0]).op != Op::OpPhi ||
        !std::ranges::any_of(graph.users(in.id), ends_loop)) {
      return false;
    }
    const Id preset = shader.declare(Op::OpConstant, limit.type, limit.operands);
    in.operands[1] =
        code.glsl(is_signed ? GLSLstd450SMin : GLSLstd450UMin, graph.value(limit.id), {preset}).id;
    return true;
  });
}

// Dawn's pass_matrix_by_pointer, for Qualcomm on Android (Tint bug 2045). The damage is a guess.
bool lose_last_column(Shader& shader, const Graph& graph) {
  return shader.rewrite([&](Code& code, Instruction& in) {
    if (in.op != Op::OpFunctionCall) return false;
    bool changed = false;
    for (size_t at = 1; at < in.operands.size(); ++at) {
      Id& argument = in.operands[at];
      const Instruction& type = graph.type_of(argument);
      if (type.op != Op::OpTypeMatrix) continue;
      const Value column = shader.zero(type.operands[0]);
      argument = code.with_lane(graph.value(argument), type.operands[1] - 1, column).id;
      changed = true;
    }
    return changed;
  });
}

const Faults faults{
    {"loop_swap_loses_temporary", wrong,
     "Where two variables trade values on every turn of a loop, one keeps its value and the other "
     "takes it too.",
     in_any_stage<swap_without_temporary>},

    {"empty_case_runs_next", wrong,
     "A switch case that computes nothing and breaks runs the next listed case, if that one has "
     "code.",
     in_any_stage<fall_out_of_empty_case>},

    {"continue_ends_do_while", wrong,
     "In a loop that tests its condition at the bottom, a continue statement ends the loop.",
     in_any_stage<leave_at_continue>},

    {"loop_stops_at_unspecialized_bound", wrong,
     "A loop that counts up to a specialization constant stops at the constant's default, if that "
     "is lower.",
     in_any_stage<stop_at_default>},

    {"matrix_argument_loses_last_column", wrong,
     "A matrix passed to a function by value, not by pointer, arrives with a last column of zeros.",
     in_any_stage<lose_last_column>},
};

}  // namespace
}  // namespace tileproof::layer
