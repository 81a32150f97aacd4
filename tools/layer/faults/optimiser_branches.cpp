// Miscompiled conditions of branches and loop exits.
#include "compiler_dataflow.h"
#include "control_flow.h"
#include "shader_values.h"

namespace tileproof::layer {
namespace {

using namespace dataflow;
using enum Kind;

// Mesa e46efe260dc, "pan/mdg: Use the correct swizzle for condition moves". That the wrong swizzle
// picks x is a guess.
bool branch_on_x(Shader& shader, const Graph& graph) {
  const bool changed = shader.rewrite([&](Code& code, Instruction& in) {
    if (in.op != Op::OpBranchConditional) return false;
    const Lane condition = graph.origin(in.operands[0], 0);
    if (condition.index == 0) return false;
    const Instruction merge = take_merge(code);
    in.operands[0] = code.lane(graph.value(condition.id), 0).id;
    if (merge.op != Op::OpNop) code.emitted.push_back(merge);
    return true;
  });
  if (changed) limit_loops(shader);
  return changed;
}

// Finds branches that do nothing but leave a loop unless a condition holds.
class LoopExits {
 public:
  struct Exit {
    Id merge = 0;  // Of the loop; 0 if the branch is no such exit.
    Id stays_if = 0;
    bool stays_on_true = false;
    Id onward = 0;
  };

  LoopExits(const Shader& shader, const Graph& graph)
      : shader_(shader), graph_(graph), blocks_(blocks_of(shader)) {
    for (const Instruction& in : shader.body) {
      if (in.op != Op::OpLoopMerge) continue;
      const bool has_phi = shader.body[blocks_.at(in.operands[0]).first + 1].op == Op::OpPhi;
      if (!has_phi) merges_.push_back(in.operands[0]);
    }
  }

  Exit at(size_t place) const {
    const auto& [op, type, id, operands] = shader_.body[place];
    if (op != Op::OpBranchConditional) return {};
    // A compiler exchanges the sides of a branch to be rid of a negation.
    const Instruction& condition = graph_.source(operands[0]);
    if (condition.op == Op::OpLogicalNot) {
      return {merge_behind(operands[1]), condition.operands[0], false, operands[2]};
    }
    return {merge_behind(operands[2]), operands[0], true, operands[1]};
  }

  // The place of the first instruction from here on that neither computes a value nor loads one.
  size_t skip_computation(Id label) const {
    const Block& block = blocks_.at(label);
    if (block.predecessors.size() != 1) return block.first;
    for (size_t place = block.first + 1; place < block.last; ++place) {
      if (!computes(shader_.body[place].op)) return place;
    }
    const Instruction& end = shader_.body[block.last];
    return end.op == Op::OpBranch ? skip_computation(end.operands[0]) : block.last;
  }

 private:
  static bool computes(Op op) {
    return (op >= Op::OpVectorExtractDynamic && op <= Op::OpTranspose) ||
           (op >= Op::OpConvertFToU && op <= Op::OpBitCount) || op == Op::OpLoad ||
           op == Op::OpAccessChain || op == Op::OpExtInst || op == Op::OpSelectionMerge ||
           op == Op::OpLine;
  }

  Id merge_behind(Id label) const {
    if (std::ranges::count(merges_, label)) return label;
    const Instruction& first = shader_.body[blocks_.at(label).first + 1];
    const bool breaks = first.op == Op::OpBranch && std::ranges::count(merges_, first.operands[0]);
    return breaks ? first.operands[0] : 0;
  }

  const Shader& shader_;
  const Graph& graph_;
  std::unordered_map<Id, Block> blocks_;
  Words merges_;
};

// Mesa be036a778ac, "nir/opt_loop: Fix handling else-breaks in merge_terminators". Which branches
// have their break on the else side by then is a guess.
bool join_exits_with_or(Shader& shader, const Graph& graph) {
  const LoopExits exits(shader, graph);
  std::unordered_map<size_t, Id> earlier_conditions;  // By the place of the second exit.
  size_t next_place = 0;
  const bool changed = shader.rewrite([&](Code& code, Instruction& in) {
    const size_t place = next_place++;
    const LoopExits::Exit exit = exits.at(place);
    if (!exit.merge) return false;
    const Id boolean = shader.bool_type();
    if (earlier_conditions.contains(place)) {
      const Instruction merge = take_merge(code);
      const Value stays =
          code.emit(Op::OpLogicalOr, boolean, {earlier_conditions[place], exit.stays_if});
      in.operands[0] = exit.stays_on_true ? stays.id : unary(code, Op::OpLogicalNot, stays).id;
      if (merge.op != Op::OpNop) code.emitted.push_back(merge);
      return true;
    }
    const size_t second = exits.skip_computation(exit.onward);
    if (second <= place || exits.at(second).merge != exit.merge) return false;
    earlier_conditions[second] = exit.stays_if;
    in.operands[0] =
        shader.declare(exit.stays_on_true ? Op::OpConstantTrue : Op::OpConstantFalse, boolean, {});
    return true;
  });
  if (changed) limit_loops(shader);
  return changed;
}

const Faults faults{
    {"branch_on_lane_tests_x", wrong, "A branch on y, z or w of a boolean vector tests its x.",
     in_any_stage<branch_on_x>},

    {"joined_loop_exits_need_both", wrong,
     "Two tests in a row that each leave a loop unless a condition holds leave it only if both "
     "conditions fail.",
     in_any_stage<join_exits_with_or>},
};

}  // namespace
}  // namespace tileproof::layer
