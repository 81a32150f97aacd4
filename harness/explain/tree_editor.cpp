#include "explain/tree_editor.h"

#include <algorithm>

#include "program/tree/builder.h"

namespace tileproof::explain {
namespace {

using tree::Block;
using tree::Id;
using tree::Node;
using tree::Op;
using tree::Storage;
using tree::Tree;

// Finds the nodes on which what a program gives depends.
class Liveness {
 public:
  explicit Liveness(const Tree& tree)
      : tree_(tree), owners_(owners_in(tree)), is_live_(tree.nodes.size()) {
    for (const Id id : tree.globals) follow(tree[id]);
    mark(tree.globals.back());
    while (!unvisited_.empty()) {
      const Id id = unvisited_.back();
      unvisited_.pop_back();
      for (const Id input : tree[id].inputs) mark(input);
      for (const Id follower : followers_[id]) mark(follower);
      if (owners_[id] != tree::kNoBlock) mark(owners_[id]);
    }
  }

  bool operator[](Id id) const { return is_live_[id]; }

 private:
  void mark(Id id) {
    if (!is_live_[id]) unvisited_.push_back(id);
    is_live_[id] = true;
  }

  Id nearest(Id id, std::initializer_list<Op> kinds) const {
    while (owners_[id] != tree::kNoBlock && !std::ranges::count(kinds, tree_[id].op))
      id = owners_[id];
    return id;
  }

  // The node whose life brings a statement to life.
  std::optional<Id> leader_of(Id id) const {
    const Node& node = tree_[id];
    if (node.op == Op::leave) return nearest(id, {Op::loop, Op::choice});
    if (node.op == Op::go_on) return nearest(id, {Op::loop});
    if (node.op == Op::store) {
      const Node& root = tree_[tree_.root_of(node.inputs[0])];
      if (root.op == Op::variable && root.storage <= Storage::own)
        return tree_.root_of(node.inputs[0]);
    }
    const bool acts = is_among(node.op, Op::give, Op::barrier) || is_atomic(node.op) ||
                      node.op == Op::store || node.op == Op::write_image || node.op == Op::call ||
                      node.op == Op::Modf || node.op == Op::Frexp;
    return acts ? std::optional(nearest(id, {})) : std::nullopt;
  }

  void follow(const Node& node) {
    for (const Block& block : node.blocks) {
      for (const Id id : block) {
        if (const std::optional<Id> leader = leader_of(id)) followers_[*leader].push_back(id);
        follow(tree_[id]);
      }
    }
  }

  const Tree& tree_;
  std::vector<Id> owners_;
  std::vector<bool> is_live_;
  std::map<Id, std::vector<Id>> followers_;
  std::vector<Id> unvisited_;
};

class Sweeper {
 public:
  explicit Sweeper(const Tree& tree)
      : from_(tree), live_(tree), to_(tree), copies_(tree.nodes.size(), tree::kNoBlock) {}

  Tree run() {
    to_.nodes.clear();
    to_.globals = copy_of(from_.globals);
    return std::move(to_);
  }

 private:
  // A remark stays if anything that it is about does.
  Block copy_of(const Block& block) {
    Block copied;
    Id remark = tree::kNoBlock;
    for (const Id id : block) {
      if (from_[id].op == Op::remark) remark = id;
      if (!live_[id]) continue;
      if (remark != tree::kNoBlock && !ends_block(from_[id].op)) copied.push_back(copy_of(remark));
      remark = tree::kNoBlock;
      copied.push_back(copy_of(id));
    }
    return copied;
  }

  Id copy_of(Id id) {
    Node node = from_[id];
    if (node.op == Op::choice) drop_idle_cases(node);
    for (Block& block : node.blocks) block = copy_of(block);
    for (Id& input : node.inputs) input = copies_[input];
    to_.nodes.push_back(std::move(node));
    return copies_[id] = static_cast<Id>(to_.nodes.size() - 1);
  }

  void drop_idle_cases(Node& choice) const {
    if (choice.literals[0] != tree::kNoBlock) return;
    const auto ends_in_leave = [&](const Block& block) {
      return !block.empty() && from_[block.back()].op == Op::leave;
    };
    Node kept = choice;
    kept.blocks.clear();
    kept.literals.resize(1);
    for (uint32_t index = 0; index < choice.blocks.size(); ++index) {
      const Block& block = choice.blocks[index];
      const bool is_idle = ends_in_leave(block) &&
                           std::ranges::count_if(block, [&](Id id) { return live_[id]; }) == 1;
      if (is_idle && (kept.blocks.empty() || ends_in_leave(kept.blocks.back()))) continue;
      for (size_t i = 1; i < choice.literals.size(); i += 2) {
        if (choice.literals[i + 1] != index) continue;
        kept.literals.push_back(choice.literals[i]);
        kept.literals.push_back(static_cast<uint32_t>(kept.blocks.size()));
      }
      kept.blocks.push_back(block);
    }
    choice = std::move(kept);
  }

  const Tree& from_;
  const Liveness live_;
  Tree to_;
  std::vector<Id> copies_;
};

}  // namespace

bool ends_block(Op op) { return is_among(op, Op::leave, Op::terminate); }

bool is_plain_value(const Node& node) {
  return !node.is_pointer() && node.type.kind != tree::Kind::nothing && !node.type.is_image() &&
         !is_among(node.op, Op::constant, Op::parameter);
}

std::vector<Id> owners_in(const Tree& tree) {
  std::vector<Id> owners(tree.nodes.size(), tree::kNoBlock);
  const auto enter = [&](const auto& self, Id owner) -> void {
    for (const Block& block : tree[owner].blocks) {
      for (const Id id : block) {
        owners[id] = owner;
        self(self, id);
      }
    }
  };
  for (const Id id : tree.globals) enter(enter, id);
  return owners;
}

void TreeEditor::hoist(Id control, size_t block) {
  Block& own = replacements_[control] = tree[control].blocks[block];
  if (tree[control].op == Op::branch) return;
  // What leaves it has nothing to leave any more.
  const auto erase_exits = [&](const auto& self, const Block& statements) -> void {
    for (const Id id : statements) {
      if (tree[id].op == Op::leave || (tree[id].op == Op::go_on && tree[control].op == Op::loop))
        erase(id);
      if (tree[id].op != Op::branch) continue;
      for (const Block& nested : tree[id].blocks) self(self, nested);
    }
  };
  erase_exits(erase_exits, own);
}

void TreeEditor::forward(Id value, Id other) {
  aliases_[value] = other;
  erase(value);
}

Id TreeEditor::global(const Node& node) {
  const auto same = std::ranges::find_if(tree.globals, [&](Id id) { return tree[id] == node; });
  Id id = static_cast<Id>(tree.nodes.size());
  if (same == tree.globals.end()) {
    tree.nodes.push_back(node);
  } else {
    id = *same;
    tree.globals.erase(same);
  }
  tree.globals.insert(tree.globals.begin(), id);
  return id;
}

void TreeEditor::make_constant(Id value, double number) {
  Node constant{Op::constant, tree[value].type};
  for (const tree::Type& scalar : scalars_of(constant.type))
    constant.literals.push_back(word_of(scalar, number));
  forward(value, global(constant));
}

void TreeEditor::make_positional(Id value) {
  const tree::Type four = tree::real(4);
  const auto constant = [&](std::initializer_list<double> numbers) {
    Node node{Op::constant, four};
    for (const double each : numbers) node.literals.push_back(word_of(tree::real(), each));
    return global(node);
  };
  Block own;
  const auto add = [&](Node node) {
    tree.nodes.push_back(std::move(node));
    return own.emplace_back(static_cast<Id>(tree.nodes.size() - 1));
  };
  const auto coordinate = static_cast<uint32_t>(tree::BuiltIn::FragCoord);
  Id last = add({Op::load, four, {global({Op::built_in, four, {}, {coordinate}, Storage::input})}});
  last = add({Op::VectorShuffle, four, {last, last}, {0, 1, 0, 1}});
  last = add({Op::Floor, four, {last}});
  // Each result is exact.
  last = add({Op::FMul, four, {last, constant({0.171875, 0.109375, -0.046875, 0.234375})}});
  last = add({Op::FAdd, four, {last, constant({0.3203125, 0.7109375, 0.9140625, 0.1171875})}});
  if (const tree::Type type = tree[value].type; type != four)
    last = add({Op::Bitcast, type, {last}});
  aliases_[value] = last;
  replacements_[value] = std::move(own);
}

Block TreeEditor::edited(const Block& block) {
  Block result;
  for (const Id id : block) {
    if (!result.empty() && ends_block(tree[result.back()].op)) break;
    if (const auto found = replacements_.find(id); found != replacements_.end()) {
      std::ranges::copy(edited(found->second), std::back_inserter(result));
      continue;
    }
    for (Block& own : tree.nodes[id].blocks) own = edited(own);
    for (Id& input : tree.nodes[id].inputs) {
      while (aliases_.contains(input)) input = aliases_[input];
    }
    result.push_back(id);
  }
  return result;
}

Tree TreeEditor::finish() {
  tree.globals = edited(tree.globals);
  Tree swept = Sweeper(tree).run();
  check(swept);
  return swept;
}

}  // namespace tileproof::explain
