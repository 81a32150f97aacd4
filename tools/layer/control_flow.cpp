#include "control_flow.h"

#include <algorithm>
#include <map>

namespace tileproof::layer {
namespace {

using enum spv::Op;

constexpr uint32_t most_loop_tests = 1 << 13;

struct Block {
  Instruction merge;  // OpNop if it heads no construct.
  Instruction end;
  bool demotes = false;
};

using Blocks = std::map<Id, Block>;

bool ends_block(Op op) {
  return (op >= OpBranch && op <= OpUnreachable) || op == OpTerminateInvocation;
}

Blocks blocks_of(const Shader& shader) {
  Blocks blocks;
  Id label = 0;
  for (const Instruction& instruction : shader.body) {
    const Op op = instruction.op;
    if (op == OpLabel) label = instruction.id;
    if (op == OpLoopMerge || op == OpSelectionMerge) blocks[label].merge = instruction;
    if (op == OpDemoteToHelperInvocation) blocks[label].demotes = true;
    if (ends_block(op)) blocks[label].end = instruction;
  }
  return blocks;
}

bool falls_into(const Blocks& blocks, Id label, Id next_case, Id switch_merge) {
  // It steps over whole constructs. The bound is for a loop whose merge is never reached.
  for (size_t left = blocks.size(); left && label != next_case && label != switch_merge; --left) {
    const auto& [merge, end, demotes] = blocks.at(label);
    if (merge.op == OpNop && end.op != OpBranch) break;
    label = (merge.op == OpNop ? end : merge).operands[0];
    if (label == next_case) return label != switch_merge;
  }
  return false;
}

// Takes a loop's blocks to stand between its header and its merge block, as compilers put them.
class JumpFinder {
 public:
  explicit JumpFinder(const Shader& shader) : blocks_(blocks_of(shader)) {}

  // Call it on each instruction in turn.
  std::vector<GuardedJump> jumps_at(const Instruction& instruction) {
    if (instruction.op == OpFunction) loops_.clear();
    if (instruction.op == OpLoopMerge) loops_.push_back(instruction);
    if (instruction.op == OpLabel) {
      label_ = instruction.id;
      std::erase_if(loops_, [&](const Instruction& loop) { return loop.operands[0] == label_; });
    }
    std::vector<GuardedJump> found;
    if (instruction.op != OpBranchConditional) return found;
    const Instruction& merge = blocks_.at(label_).merge;
    const Id rejoins = merge.op == OpSelectionMerge ? merge.operands[0] : 0;
    for (const bool side : {true, false}) {
      const Jump jump = follow(instruction.operands[side ? 1 : 2], rejoins);
      if (jump == Jump::none) continue;
      found.push_back({jump, side, !rejoins, static_cast<uint32_t>(loops_.size())});
    }
    return found;
  }

 private:
  Jump follow(Id label, Id rejoins) const {
    if (label == rejoins) return Jump::none;
    if (!loops_.empty() && label == loops_.back().operands[0]) return Jump::loop_break;
    if (!loops_.empty() && label == loops_.back().operands[1]) {
      return rejoins ? Jump::loop_continue : Jump::none;
    }
    // Without a selection, the side that stays in the loop is no jump.
    if (!rejoins) return Jump::none;
    const auto& [merge, end, demotes] = blocks_.at(label);
    if (demotes || end.op == OpKill || end.op == OpTerminateInvocation) return Jump::discard;
    if (end.op == OpReturn || end.op == OpReturnValue) return Jump::early_return;
    return end.op == OpBranch && merge.op == OpNop ? follow(end.operands[0], rejoins) : Jump::none;
  }

  Blocks blocks_;
  std::vector<Instruction> loops_;
  Id label_ = 0;
};

}  // namespace

bool never_take(Shader& shader, bool (*chosen)(const GuardedJump&)) {
  JumpFinder finder(shader);
  const bool changed = shader.rewrite([&](Code&, Instruction& branch) {
    for (const GuardedJump& jump : finder.jumps_at(branch)) {
      if (!chosen(jump)) continue;
      branch.operands[0] =
          shader.declare(jump.on_true ? OpConstantFalse : OpConstantTrue, shader.bool_type(), {});
      return true;
    }
    return false;
  });
  if (changed) limit_loops(shader);
  return changed;
}

void limit_loops(Shader& shader) {
  JumpFinder finder(shader);
  Id counter = 0;
  shader.rewrite([&](Code& code, Instruction& branch) {
    for (const GuardedJump& jump : finder.jumps_at(branch)) {
      if (!jump.loops || (jump.jump != Jump::loop_break && jump.jump != Jump::early_return)) {
        continue;
      }
      if (!counter) counter = shader.add_private(shader.integer(0));
      const Instruction merge = take_merge(code);
      const Value tests = code.binary(OpIAdd, code.load(counter), shader.integer(1));
      code.store(counter, tests);
      const Value limit = code.compare(jump.on_true ? OpUGreaterThan : OpULessThanEqual, tests,
                                       shader.integer(most_loop_tests));
      const Op join = jump.on_true ? OpLogicalOr : OpLogicalAnd;
      branch.operands[0] = code.emit(join, limit.type, {branch.operands[0], limit.id}).id;
      code.emitted.push_back(merge);
      return true;
    }
    return false;
  });
}

Instruction take_merge(Code& code) {
  Instruction last = code.emitted.back();
  if (last.op != OpLoopMerge && last.op != OpSelectionMerge) return {};
  code.emitted.pop_back();
  return last;
}

bool skip_falling_cases(Shader& shader) {
  const Blocks blocks = blocks_of(shader);
  return shader.rewrite([&](Code& code, Instruction& choice) {
    if (choice.op != OpSwitch) return false;
    const Value given = shader.value(choice.operands[0]);
    if (shader.integer_bits(given.type) > 32) return false;
    const Instruction merge = take_merge(code);
    const Words& operands = choice.operands;
    Value selector = given;
    // A case can fall only into the one that is listed next.
    for (size_t at = 2; at + 3 < operands.size(); at += 2) {
      if (!falls_into(blocks, operands[at + 1], operands[at + 3], merge.operands[0])) continue;
      const Value enters = code.compare(OpIEqual, given, shader.integers(given.type, operands[at]));
      selector = code.select(enters, shader.integers(given.type, operands[at + 2]), selector);
    }
    code.emitted.push_back(merge);
    choice.operands[0] = selector.id;
    return selector.id != given.id;
  });
}

}  // namespace tileproof::layer
