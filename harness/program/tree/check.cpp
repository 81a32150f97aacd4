// That a tree is whole: each node in one place, in scope of what it uses, and of the right type.

#include <algorithm>

#include "base/text.h"
#include "program/tree/tree.h"

namespace tileproof::tree {
namespace {

constexpr size_t kMostNodes = 1 << 16;
constexpr size_t kMostScalars = 1 << 18;
constexpr int kDeepest = 64;
constexpr uint32_t kMostLocations = 32;
constexpr uint32_t kMostInvocations = 128;  // The least maxComputeWorkGroupInvocations.

void require(bool holds, std::string_view otherwise) {
  if (!holds) throw InvalidTree(std::string(otherwise));
}

void check_type(const Type& type, bool may_be_endless = false) {
  if (type.is_basic()) {
    const bool is_shaped = type.rows >= 1 && type.rows <= 4 && type.columns >= 1 &&
                           type.columns <= 4 &&
                           (!type.is_matrix() || (type.kind == Kind::real && type.rows > 1));
    return require(is_shaped && (type.bits == 32 || type.bits == 16), "a type has no valid shape");
  }
  if (type.kind == Kind::nothing) return;
  require(type.rows == 1 && type.columns == 1 && !type.members.empty() &&
              (type.kind == Kind::structure || type.members.size() == 1) &&
              (type.kind != Kind::array || type.length > 0 || may_be_endless),
          "a type has no valid parts");
  for (const Type& member : type.members) {
    require(member.kind != Kind::nothing, "a type has no valid parts");
    check_type(member,
               may_be_endless && type.kind == Kind::structure && &member == &type.members.back());
  }
  require(type.size() <= kMostScalars, "a type is too large");
}

class Checker {
 public:
  explicit Checker(const Tree& tree) : tree_(tree), states_(tree.nodes.size()) {}

  void run() {
    require(tree_.nodes.size() <= kMostNodes, "it has too many nodes");
    require(tree_.manner.version >= 0 && tree_.manner.version <= 6, "it has no such version");
    const auto [across, down, deep] = tree_.group_size;
    require(std::ranges::min(tree_.group_size) >= 1 &&
                double{1} * across * down * deep <= kMostInvocations,
            "its group has too few or too many invocations");
    for (const Id id : tree_.globals) visit(id, {});
    require(!tree_.globals.empty() && tree_[tree_.globals.back()].op == Op::function &&
                tree_[tree_.globals.back()].inputs.empty(),
            "it has no entry point");
    require(std::ranges::count(states_, State::unseen) == 0, "a node is in no block");
    const auto is_pushed = [&](Id id) { return tree_[id].storage == Storage::pushed; };
    require(std::ranges::count_if(tree_.globals, is_pushed) <= 1, "it has two blocks of constants");
    require(scalars_ <= kMostScalars, "it holds too many values");
  }

 private:
  enum class State : uint8_t { unseen, open, visible, gone };

  struct Place {
    const Node* function = nullptr;
    int depth = 0;
    bool can_leave = false;
    bool can_go_on = false;
  };

  void require_visible(Id id) const {
    require(id < states_.size() && states_[id] == State::visible, "an input is out of scope");
  }

  void visit_block(const Block& block, Place place, std::span<const Id> needed_at_end = {}) {
    require(++place.depth <= kDeepest, "its blocks nest too deeply");
    for (const Id id : block) visit(id, place);
    for (const Id id : needed_at_end) require_visible(id);
    for (const Id id : block) states_[id] = State::gone;
  }

  void visit_blocks(const Node& node, Place place) {
    const size_t count = node.blocks.size();
    if (node.op == Op::function) {
      require(count == 1 && !place.function, "a function is global, and has one block");
      visit_block(node.blocks[0], {&node}, node.inputs);
      for (const Id id : node.inputs)
        require(tree_[id].op == Op::parameter, "a function's input is no parameter");
    } else if (node.op == Op::loop) {
      require(count == 2, "a loop has two blocks");
      visit_block(node.blocks[0], {place.function, place.depth, true, true});
      visit_block(node.blocks[1], {place.function, place.depth}, node.inputs);
    } else if (node.op == Op::choice) {
      require(node.literals.size() % 2 == 1, "a choice has a default, and pairs");
      for (size_t i = 0; i < node.literals.size(); i += 2)
        require(node.literals[i] < count || (i == 0 && node.literals[i] == kNoBlock),
                "a choice names a block that it lacks");
      place.can_leave = true;
      for (const Block& block : node.blocks) visit_block(block, place);
    } else {
      require(count == (node.op == Op::branch ? 2 : 0), "a node has the wrong number of blocks");
      for (const Block& block : node.blocks) visit_block(block, place);
    }
  }

  void check_place(const Node& node, Place place) const {
    const Op op = node.op;
    const bool is_global_kind = op == Op::constant || op == Op::specialized || op == Op::image ||
                                op == Op::built_in || op == Op::function ||
                                (op == Op::variable && node.storage != Storage::function);
    require(place.function ? !is_global_kind : is_global_kind || op < Op::DPdx,
            "a node is of the wrong kind for its place");
    require(node.is_pointer()
                ? op == Op::variable || op == Op::built_in || op == Op::chain || op == Op::parameter
                : op != Op::built_in,
            "only a variable, a parameter or a chain is a pointer");
    require(op != Op::parameter ||
                (node.storage <= Storage::own &&
                 std::ranges::count(place.function->inputs, &node - tree_.nodes.data()) == 1),
            "a parameter is not its function's, or points into a storage that none may");
    require(op != Op::leave || place.can_leave, "there is nothing to leave");
    require(op != Op::go_on || place.can_go_on, "there is no loop to go on with");
    require(
        op != Op::barrier || (place.depth == 1 && place.function == &tree_[tree_.globals.back()]),
        "a barrier must be in the entry point's own block");
    require(op != Op::give ||
                place.function->type == (node.inputs.empty() ? Type{} : tree_[node.inputs[0]].type),
            "a function gives a result of another type");
    require(op != Op::variable || (node.literals[0] < kMostLocations && node.literals[1] < 4),
            "a variable has no valid location");
    require(!node.is_block() || node.type.kind == Kind::structure, "a block is a structure");
  }

  void visit(Id id, Place place) {
    require(id < states_.size() && states_[id] == State::unseen &&
                tree_.globals.back() < states_.size(),
            "a node is missing, or in two places");
    states_[id] = State::open;
    const Node& node = tree_[id];
    check_type(node.type, node.storage == Storage::buffer);
    if (node.op == Op::variable || !node.is_pointer()) scalars_ += node.type.size();
    if (node.op != Op::function && node.op != Op::loop) {
      for (const Id input : node.inputs) require_visible(input);
    }
    visit_blocks(node, place);
    if (result_of(tree_, node) != node.type)
      throw InvalidTree(text("{} has another type than its operands give", name_of(node.op)));
    check_place(node, place);
    states_[id] = State::visible;
  }

  const Tree& tree_;
  std::vector<State> states_;
  size_t scalars_ = 0;
};

}  // namespace

void check(const Tree& tree) { Checker(tree).run(); }

}  // namespace tileproof::tree
