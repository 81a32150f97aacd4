// Functions and their control flow, with the phis that stand in for variables.

#include "program/tree/emit.h"

#include <algorithm>

#include "program/tree/inlining.h"
#include "program/tree/instructions.h"

namespace tileproof::tree {
namespace {

constexpr size_t kMostScalarsInPhi = 16;

// Function variables that only loads and stores reach, by constant indices.
std::vector<bool> promotable_in(const Tree& tree) {
  std::vector<bool> can(tree.nodes.size());
  for (Id id = 0; id < can.size(); ++id) {
    can[id] = tree[id].op == Op::variable && tree[id].storage == Storage::function &&
              tree[id].type.size() <= kMostScalarsInPhi;
  }
  for (const Node& node : tree.nodes) {
    const bool is_plain_use = node.op == Op::load || node.op == Op::store ||
                              (node.op == Op::chain && tree[node.inputs[1]].op == Op::constant);
    for (const Id input : node.inputs) {
      if (!is_plain_use && tree[input].is_pointer()) can[tree.root_of(input)] = false;
    }
  }
  return can;
}

class Emitter {
 public:
  Emitter(const Tree& tree, const Interface& interface, Read read)
      : tree_(tree),
        interface_(interface),
        out_(tree, interface, read),
        module_(out_.module),
        is_ssa_(tree.manner.shape == Shape::ssa),
        is_promoted_(is_ssa_ ? promotable_in(tree) : std::vector<bool>(tree.nodes.size())) {}

  Words run() {
    for (const Id id : tree_.globals) {
      const Node& node = tree_[id];
      if (node.op == Op::function) {
        write_function(id);
      } else {
        out_.emitted[id] = node.op < Op::constant ? Emitted{declare_operation(node)}
                                                  : out_.declarations.declare(node, out_.emitted);
      }
    }
    using Model = spv::ExecutionModel;
    return module_.finish(interface_.stage == ShaderStage::vertex     ? Model::Vertex
                          : interface_.stage == ShaderStage::fragment ? Model::Fragment
                                                                      : Model::GLCompute,
                          functions_);
  }

 private:
  using Held = std::map<Id, uint32_t>;  // The value of each promoted variable.

  struct Edge {
    uint32_t from;
    Held held;
  };

  // A block that several may branch to.
  struct Junction {
    uint32_t label;
    std::vector<Edge> edges;
  };

  struct Exits {
    Junction* leave = nullptr;
    Junction* go_on = nullptr;
    bool is_in_choice = false;
  };

  void add(spv::Op op, const Words& operands) { append(out_.code, op, operands); }
  uint32_t id_of(Id node) const { return out_.emitted[node].id; }

  uint32_t declare_operation(const Node& node) {
    Words operands = out_.operands_of(node);
    const uint32_t type = module_.type_of(node.type);
    if (node.op == Op::CompositeConstruct)
      return module_.declare_anew(spv::Op::OpSpecConstantComposite, operands, type);
    operands.insert(operands.begin(), word(core_opcode_of(node.op)));
    return module_.declare_anew(spv::Op::OpSpecConstantOp, operands, type);
  }

  void write_function(Id id) {
    using enum spv::Op;
    const Node& function = tree_[id];
    Words signature{module_.type_of(function.type)};
    Words parameters;
    for (const Id input : function.inputs) {
      Emitted& own = out_.emitted[input];
      for (const uint32_t type : out_.types_of_parameter(tree_[input])) {
        uint32_t& given = own.id ? own.sampler : own.id;
        append(parameters, OpFunctionParameter,
               {signature.emplace_back(type), given = module_.new_id()});
        out_.decorate(given, tree_[input].marks);
      }
    }
    out_.emitted[id].id = id == tree_.globals.back() ? ModuleWriter::kEntryPoint : module_.new_id();
    append(functions_, OpFunction,
           {signature[0], id_of(id), 0, module_.declared(OpTypeFunction, signature)});
    functions_.insert(functions_.end(), parameters.begin(), parameters.end());
    append(functions_, OpLabel, {label_ = module_.new_id()});
    out_.code.clear();
    write_block(function.blocks[0], {});
    if (label_) add(function.type.kind == Kind::nothing ? OpReturn : OpUnreachable, {});
    functions_.insert(functions_.end(), out_.code.begin(), out_.code.end());
    append(functions_, OpFunctionEnd, {});
  }

  void write_block(const Block& block, Exits exits) {
    const size_t first_own = in_scope_.size();
    for (size_t i = 0; i < block.size() && label_; ++i) write(block[i], exits);
    for (; in_scope_.size() > first_own; in_scope_.pop_back()) held_.erase(in_scope_.back());
  }

  Junction new_junction() { return {module_.new_id()}; }

  // Notes that this block may go there.
  uint32_t edge_to(Junction& junction) {
    if (junction.edges.empty() || junction.edges.back().from != label_)
      junction.edges.push_back({label_, held_});
    return junction.label;
  }

  void end_block(spv::Op op, const Words& operands) {
    add(op, operands);
    label_ = 0;
  }

  void jump_to(Junction& junction) {
    if (label_) end_block(spv::Op::OpBranch, {edge_to(junction)});
  }

  void begin(const Junction& junction) {
    add(spv::Op::OpLabel, {label_ = junction.label});
    if (junction.edges.empty()) return end_block(spv::Op::OpUnreachable, {});
    held_.clear();
    for (const Id variable : in_scope_) {
      Words operands;
      bool differs = false;
      for (const auto& [from, held] : junction.edges) {
        operands.insert(operands.end(), {held.at(variable), from});
        differs |= held.at(variable) != operands[0];
      }
      const Node& own = tree_[variable];
      held_[variable] =
          differs ? out_.result(spv::Op::OpPhi, own.type, operands, own.marks) : operands[0];
    }
  }

  static uint32_t hint_of(const Node& node) {
    return node.marks & kUnrolled ? 1 : node.marks & kRolled ? 2 : 0;
  }

  Junction* only_exit_of(const Block& block, Exits exits) const {
    if (block.size() != 1 || exits.is_in_choice) return nullptr;
    const Op op = tree_[block[0]].op;
    return op == Op::leave ? exits.leave : op == Op::go_on ? exits.go_on : nullptr;
  }

  // A loop's test needs no merge of its own, and an optimiser treats any lone exit likewise.
  bool write_bare_exit(const Node& node, Exits exits) {
    const bool exits_if_true = node.blocks[1].empty();
    Junction* exit = only_exit_of(node.blocks[exits_if_true ? 0 : 1], exits);
    if (!exit || (exits_if_true ? !is_ssa_ : !node.blocks[0].empty())) return false;
    Junction onward = new_junction();
    Words operands{id_of(node.inputs[0]), edge_to(onward), edge_to(*exit)};
    if (exits_if_true) std::swap(operands[1], operands[2]);
    end_block(spv::Op::OpBranchConditional, operands);
    begin(onward);
    return true;
  }

  void write_branch(const Node& node, Exits exits) {
    if (write_bare_exit(node, exits)) return;
    Junction merge = new_junction();
    std::array arms{new_junction(), new_junction()};
    const bool has_else = !node.blocks[1].empty();
    add(spv::Op::OpSelectionMerge, {merge.label, hint_of(node)});
    end_block(spv::Op::OpBranchConditional,
              {id_of(node.inputs[0]), edge_to(arms[0]), edge_to(has_else ? arms[1] : merge)});
    for (int arm = 0; arm <= has_else; ++arm) {
      begin(arms[arm]);
      write_block(node.blocks[arm], exits);
      jump_to(merge);
    }
    begin(merge);
  }

  void write_choice(const Node& node, Exits exits) {
    std::vector<Junction> cases;
    for (size_t i = 0; i <= node.blocks.size(); ++i) cases.push_back(new_junction());
    Junction& merge = cases.back();
    const Type& selector = tree_[node.inputs[0]].type;
    Words operands{id_of(node.inputs[0])};
    for (size_t i = 0; i < node.literals.size(); ++i) {
      const uint32_t literal = node.literals[i];
      const bool extends = selector == sint().with_bits(16) && literal >= 0x8000;
      operands.push_back(i % 2 ? literal | (extends ? 0xffff0000 : 0)
                               : edge_to(literal == kNoBlock ? merge : cases[literal]));
    }
    add(spv::Op::OpSelectionMerge, {merge.label, 0});
    end_block(spv::Op::OpSwitch, operands);
    for (size_t i = 0; i < node.blocks.size(); ++i) {
      begin(cases[i]);
      write_block(node.blocks[i], {&merge, exits.go_on, true});
      jump_to(cases[i + 1]);
    }
    begin(merge);
  }

  bool stores_to(const Node& node, Id variable) const {
    if (node.op == Op::store) return tree_.root_of(node.inputs[0]) == variable;
    return std::ranges::any_of(node.blocks, [&](const Block& block) {
      return std::ranges::any_of(block, [&](Id id) { return stores_to(tree_[id], variable); });
    });
  }

  void write_loop(const Node& node) {
    using enum spv::Op;
    const uint32_t header = module_.new_id();
    Junction body = new_junction();
    Junction continuation = new_junction();
    Junction merge = new_junction();
    const uint32_t before = label_;
    end_block(OpBranch, {header});
    add(OpLabel, {label_ = header});
    // Each phi ends with the value and the block of the back edge, which are not known yet.
    std::map<Id, size_t> back_edges;
    for (const Id variable : in_scope_) {
      if (!stores_to(node, variable)) continue;
      const Node& own = tree_[variable];
      held_[variable] = out_.result(OpPhi, own.type, {held_[variable], before, 0, 0}, own.marks);
      back_edges[variable] = out_.code.size() - 2;
    }
    const Held at_start = held_;
    add(OpLoopMerge, {merge.label, continuation.label, hint_of(node)});
    jump_to(body);
    begin(body);
    write_block(node.blocks[0], {&merge, &continuation});
    jump_to(continuation);
    const bool repeats = !continuation.edges.empty();
    if (repeats) {
      begin(continuation);
      write_block(node.blocks[1], {});
    } else {
      add(OpLabel, {label_ = continuation.label});
      held_ = at_start;
    }
    for (const auto& [variable, place] : back_edges) {
      out_.code[place] = held_[variable];
      out_.code[place + 1] = label_;
    }
    if (repeats && !node.inputs.empty()) {
      end_block(OpBranchConditional, {id_of(node.inputs[0]), header, edge_to(merge)});
    } else {
      end_block(OpBranch, {header});
    }
    begin(merge);
  }

  void write_variable(Id id) {
    const Node& node = tree_[id];
    const uint32_t first = node.inputs.empty() ? 0 : id_of(node.inputs[0]);
    if (is_promoted_[id]) {
      held_[in_scope_.emplace_back(id)] = first ? first : module_.undefined(node.type);
      return;
    }
    constexpr auto kClass = spv::StorageClass::Function;
    Words operands{module_.pointer_to(module_.type_of(node.type), kClass),
                   out_.emitted[id].id = module_.new_id(), word(kClass)};
    // An initializer acts once for each call, which will do outside every loop.
    if (first && loops_ == 0) operands.push_back(first);
    append(functions_, spv::Op::OpVariable, operands);
    out_.decorate(id_of(id), node.marks);
    if (first && loops_ > 0) add(spv::Op::OpStore, {id_of(id), first});
  }

  // Says whether the node is a use of a promoted variable.
  bool write_promoted_use(Id id) {
    const Node& node = tree_[id];
    if (node.op != Op::load && node.op != Op::store) return false;
    const Id variable = tree_.root_of(node.inputs[0]);
    if (!is_promoted_[variable]) return false;
    uint32_t& whole = held_[variable];
    Words path;
    for (Id link = node.inputs[0]; link != variable; link = tree_[link].inputs[0])
      path.insert(path.begin(), tree_[tree_[link].inputs[1]].literals[0]);
    if (node.op == Op::load) {
      path.insert(path.begin(), whole);
      out_.emitted[id].id =
          path.size() == 1 ? whole
                           : out_.result(spv::Op::OpCompositeExtract, node.type, path, node.marks);
    } else {
      path.insert(path.begin(), {id_of(node.inputs[1]), whole});
      const Node& own = tree_[variable];
      whole = path.size() == 2 ? path[0]
                               : out_.result(spv::Op::OpCompositeInsert, own.type, path, own.marks);
    }
    return true;
  }

  void write(Id id, Exits exits) {
    using enum spv::Op;
    const Node& node = tree_[id];
    switch (node.op) {
      case Op::variable: return write_variable(id);
      case Op::branch: return write_branch(node, exits);
      case Op::choice: return write_choice(node, exits);
      case Op::loop:
        ++loops_;
        write_loop(node);
        --loops_;
        return;
      case Op::leave: return jump_to(*exits.leave);
      case Op::go_on: return jump_to(*exits.go_on);
      case Op::give:
        return end_block(node.inputs.empty() ? OpReturn : OpReturnValue, out_.operands_of(node));
      case Op::kill: return end_block(OpKill, {});
      case Op::terminate:
        module_.need("SPV_KHR_terminate_invocation", 6);
        return end_block(OpTerminateInvocation, {});
      default:
        if (!write_promoted_use(id)) out_.write(id);
    }
  }

  const Tree& tree_;
  const Interface& interface_;
  Instructions out_;
  ModuleWriter& module_;
  bool is_ssa_;
  std::vector<bool> is_promoted_;
  Words functions_;
  uint32_t label_ = 0;  // Of the open block, or 0 after a branch.
  int loops_ = 0;
  std::vector<Id> in_scope_;  // Promoted variables.
  Held held_;
};

}  // namespace

std::vector<uint32_t> emit(const Tree& tree, const Interface& interface, Read read) {
  // A pointer to a tile image cannot be a function's parameter.
  const bool passes_tile_images =
      read == Read::tile && std::ranges::any_of(tree.nodes, [](const Node& node) {
        return node.op == Op::parameter && node.type.kind == Kind::attachment;
      });
  if (tree.has(Op::call) && (tree.manner.shape == Shape::ssa || passes_tile_images))
    return Emitter(inlined(tree), interface, read).run();
  return Emitter(tree, interface, read).run();
}

}  // namespace tileproof::tree
