#include "program/tree/inlining.h"

#include <algorithm>
#include <optional>

namespace tileproof::tree {
namespace {

class Inliner {
 public:
  explicit Inliner(const Tree& tree) : from_(tree), to_(tree), copies_(tree.nodes.size()) {
    to_.nodes.clear();
    to_.globals.clear();
  }

  Tree run() {
    for (const Id id : from_.globals) {
      if (from_[id].op != Op::function) copy(id, to_.globals, nullptr, false);
    }
    zero_ = add({Op::constant, tree::uint(), {}, {0}}, to_.globals);
    for (const uint32_t truth : {0, 1})
      truths_[truth] = add({Op::constant, boolean(), {}, {truth}}, to_.globals);
    Block body = copy_of(from_.main(), nullptr, false);
    add({.op = Op::function, .blocks = {std::move(body)}}, to_.globals);
    return std::move(to_);
  }

 private:
  // Variables for a callee that returns early.
  struct Exit {
    std::optional<Id> result;
    Id has_given;
  };

  Id add(Node node, Block& block) {
    to_.nodes.push_back(std::move(node));
    return block.emplace_back(static_cast<Id>(to_.nodes.size() - 1));
  }

  Id add_variable(const Type& type, Block& block) {
    return add({Op::variable, type, {}, {0, 0}, Storage::function}, block);
  }

  bool gives(std::span<const Id> block) const {
    return std::ranges::any_of(block, [&](Id id) {
      return from_[id].op == Op::give ||
             std::ranges::any_of(from_[id].blocks, [&](const Block& own) { return gives(own); });
    });
  }

  Block copy_of(const Block& block, const Exit* exit, bool is_nested) {
    Block copied;
    for (const Id id : block) copy(id, copied, exit, is_nested);
    return copied;
  }

  void copy(Id id, Block& block, const Exit* exit, bool is_nested) {
    const Node& node = from_[id];
    if (node.op == Op::parameter) return;
    if (node.op == Op::call) return copy_call(id, block);
    if (node.op == Op::give && exit) {
      if (exit->result) add({Op::store, {}, {*exit->result, copies_[node.inputs[0]]}}, block);
      if (is_nested) add({Op::store, {}, {exit->has_given, truths_[1]}}, block);
      add({Op::leave}, block);
      return;
    }
    const bool can_be_left = node.op == Op::loop || node.op == Op::choice;
    Node copied = node;
    for (Block& own : copied.blocks) own = copy_of(own, exit, is_nested || can_be_left);
    for (Id& input : copied.inputs) input = copies_[input];
    copies_[id] = add(std::move(copied), block);
    if (!exit || !can_be_left || !gives({&id, 1})) return;
    Block leaving;
    add({Op::leave}, leaving);
    const Id has_given = add({Op::load, boolean(), {exit->has_given}}, block);
    add({.op = Op::branch, .inputs = {has_given}, .blocks = {leaving, {}}}, block);
  }

  void copy_call(Id id, Block& block) {
    const Node& call = from_[id];
    const Node& callee = from_[call.inputs[0]];
    for (size_t i = 0; i < callee.inputs.size(); ++i)
      copies_[callee.inputs[i]] = copies_[call.inputs[i + 1]];
    std::span<const Id> body = callee.blocks[0];
    const Node* last =
        !body.empty() && from_[body.back()].op == Op::give ? &from_[body.back()] : nullptr;
    if (last) body = body.first(body.size() - 1);
    if (!gives(body)) {
      for (const Id each : body) copy(each, block, nullptr, false);
      if (last && !last->inputs.empty()) copies_[id] = copies_[last->inputs[0]];
      return;
    }
    Exit exit{.has_given = add_variable(boolean(), block)};
    add({Op::store, {}, {exit.has_given, truths_[0]}}, block);
    if (call.type.kind != Kind::nothing) exit.result = add_variable(call.type, block);
    Block wrapped = copy_of(callee.blocks[0], &exit, false);
    add({.op = Op::choice, .inputs = {zero_}, .literals = {0}, .blocks = {std::move(wrapped)}},
        block);
    if (exit.result) copies_[id] = add({Op::load, call.type, {*exit.result}}, block);
  }

  const Tree& from_;
  Tree to_;
  std::vector<Id> copies_;
  Id zero_ = 0;
  std::array<Id, 2> truths_{};
};

}  // namespace

Tree inlined(const Tree& tree) { return Inliner(tree).run(); }

}  // namespace tileproof::tree
