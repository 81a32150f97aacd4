#include <algorithm>

#include "explain/trees.h"
#include "program/tree/inlining.h"

namespace tileproof::explain {
namespace {

using tree::Block;
using tree::Id;
using tree::Node;
using tree::Op;
using tree::Storage;
using tree::Tree;

// The nodes that decide where, and whether, a compute program uses what its invocations share.
class Frozen {
 public:
  explicit Frozen(const Tree& tree)
      : tree_(tree), owners_(owners_in(tree)), is_frozen_(tree.nodes.size()) {
    std::set<Id> written;
    for (const Node& node : tree.nodes) {
      if (node.op == Op::store || is_atomic(node.op)) written.insert(region_of(node.inputs[0]));
    }
    for (Id id = 0; id < tree.nodes.size(); ++id) {
      const Node& node = tree[id];
      const bool is_shared = node.storage == Storage::workgroup || node.storage == Storage::buffer;
      if (node.op == Op::barrier || is_atomic(node.op)) freeze(id);
      if (node.op == Op::chain && is_shared && written.contains(region_of(id))) freeze(id);
      if (node.op != Op::store) continue;
      const Storage target = tree[node.inputs[0]].storage;
      if (target == Storage::workgroup || target == Storage::buffer) freeze_way_to(id);
    }
  }

  bool operator[](Id id) const { return is_frozen_[id]; }

 private:
  // A variable, or a member of a block.
  Id region_of(Id pointer) const {
    while (tree_[pointer].op == Op::chain && !tree_[tree_[pointer].inputs[0]].is_block())
      pointer = tree_[pointer].inputs[0];
    return tree_[pointer].op == Op::chain ? tree_[pointer].inputs[1] : pointer;
  }

  void freeze_way_to(Id id) {
    if (owners_[id] != tree::kNoBlock) freeze(owners_[id]);
  }

  void freeze(Id id) {
    if (is_frozen_[id]) return;
    is_frozen_[id] = true;
    const Node& node = tree_[id];
    for (const Id input : node.inputs) freeze(input);
    freeze_way_to(id);
    for (Id other = 0; other < tree_.nodes.size(); ++other) {
      const Node& its = tree_[other];
      const bool gives_its_value =
          (node.op == Op::variable && node.storage <= Storage::own && its.op == Op::store &&
           tree_.root_of(its.inputs[0]) == id) ||
          (node.op == Op::function && its.op == Op::call && its.inputs[0] == id);
      const bool steers_it = is_among(its.op, Op::leave, Op::give) && is_steered_by(other, id);
      if (gives_its_value || steers_it) freeze(other);
    }
  }

  bool is_steered_by(Id exit, Id control) const {
    const bool gives = tree_[exit].op == Op::give;
    Id owner = owners_[exit];
    while (owner != tree::kNoBlock && tree_[owner].op != Op::function &&
           (gives || tree_[owner].op == Op::branch)) {
      owner = owners_[owner];
    }
    return owner == control;
  }

  const Tree& tree_;
  std::vector<Id> owners_;
  std::vector<bool> is_frozen_;
};

// Later nodes first, since all that only they use goes with them.
std::vector<TreeEdit> for_each_free_node(const Tree& tree,
                                         const std::function<TreeEdit(Id, const Node&)>& edit_of) {
  const Frozen frozen(tree);
  const std::vector<Id> owners = owners_in(tree);
  std::vector<TreeEdit> edits;
  for (Id id = static_cast<Id>(tree.nodes.size()); id-- > 0;) {
    if (frozen[id] || owners[id] == tree::kNoBlock) continue;
    if (TreeEdit edit = edit_of(id, tree[id])) edits.push_back(std::move(edit));
  }
  return edits;
}

}  // namespace

std::vector<TreeEdit> emptied_cases(const Tree& tree) {
  const Frozen frozen(tree);
  std::vector<TreeEdit> edits;
  for (Id id = 0; id < tree.nodes.size(); ++id) {
    if (tree[id].op != Op::choice || frozen[id]) continue;
    for (const Block& block : tree[id].blocks) {
      if (block.size() < 2) continue;
      edits.emplace_back([&block](TreeEditor& editor) {
        for (const Id each : block) {
          if (!ends_block(editor.tree[each].op)) editor.erase(each);
        }
      });
    }
  }
  return edits;
}

std::vector<TreeEdit> erased_statements(const Tree& tree) {
  return for_each_free_node(tree, [](Id id, const Node& node) -> TreeEdit {
    const bool is_statement = node.type.kind == tree::Kind::nothing && node.op != Op::remark;
    if (!is_statement || node.op == Op::leave || (node.op == Op::give && !node.inputs.empty()))
      return {};
    return [id](TreeEditor& editor) { editor.erase(id); };
  });
}

std::vector<TreeEdit> hoisted_blocks(const Tree& tree, bool takes_last) {
  return for_each_free_node(tree, [=](Id id, const Node& node) -> TreeEdit {
    if (node.blocks.empty() || (takes_last && (node.op == Op::loop || node.blocks.size() == 1)))
      return {};
    const size_t block = takes_last ? node.blocks.size() - 1 : 0;
    return [=](TreeEditor& editor) { editor.hoist(id, block); };
  });
}

// A value that no operand can stand for may yet have the type of an operand's operand.
std::vector<TreeEdit> forwarded_operands(const Tree& tree, bool takes_last) {
  return for_each_free_node(tree, [&](Id id, const Node& node) -> TreeEdit {
    if (!is_plain_value(node)) return {};
    std::vector<Id> sources = node.inputs;
    const auto is_unfit = [&](Id other) {
      return tree[other].type != node.type || !is_plain_value(tree[other]);
    };
    for (size_t i = 0; i < std::min<size_t>(sources.size(), 16); ++i) {
      if (is_unfit(sources[i]) && is_plain_value(tree[sources[i]]))
        std::ranges::copy(tree[sources[i]].inputs, std::back_inserter(sources));
    }
    std::erase_if(sources, is_unfit);
    if (sources.size() <= takes_last) return {};
    const Id source = takes_last ? sources.back() : sources.front();
    return [=](TreeEditor& editor) { editor.forward(id, source); };
  });
}

std::vector<TreeEdit> constant_values(const Tree& tree, double number) {
  return for_each_free_node(tree, [=](Id id, const Node& node) -> TreeEdit {
    if (!is_plain_value(node)) return {};
    return [=](TreeEditor& editor) { editor.make_constant(id, number); };
  });
}

std::vector<TreeEdit> usual_manners(const Tree& tree) {
  constexpr tree::Manner kUsual;
  constexpr uint16_t kHints = tree::kUnrolled | tree::kRolled | tree::kPrecise;
  std::vector<TreeEdit> edits;
  if (tree.manner.version > kUsual.version)
    edits.emplace_back([=](TreeEditor& editor) { editor.tree.manner.version = kUsual.version; });
  if (tree.manner.control != kUsual.control)
    edits.emplace_back([=](TreeEditor& editor) { editor.tree.manner.control = kUsual.control; });
  if (has_marks(tree, kHints))
    edits.emplace_back([](TreeEditor& editor) { clear_marks(editor, kHints); });
  if (tree.has(Op::call))
    edits.emplace_back([](TreeEditor& editor) { editor.tree = inlined(editor.tree); });
  return edits;
}

}  // namespace tileproof::explain
