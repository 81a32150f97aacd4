#pragma once

#include <map>
#include <set>

#include "program/tree/tree.h"

namespace tileproof::explain {

// Changes to a tree, which keep its IDs until it is finished. So they can be made in any order.
class TreeEditor {
 public:
  explicit TreeEditor(tree::Tree given) : tree(std::move(given)) {}

  void erase(tree::Id statement) { replacements_[statement] = {}; }
  // What one of its blocks holds takes a control node's place.
  void hoist(tree::Id control, size_t block);
  // Those that use the value get the other.
  void forward(tree::Id value, tree::Id other);
  void make_constant(tree::Id value, double number);
  // In a fragment program: four numbers that differ by pixel, and that no compiler can fold.
  void make_positional(tree::Id value);
  // Without all that has no effect any more. Throws InvalidTree.
  tree::Tree finish();

  tree::Tree tree;

 private:
  tree::Id global(const tree::Node& node);
  tree::Block edited(const tree::Block& block);

  std::map<tree::Id, tree::Block> replacements_;
  std::map<tree::Id, tree::Id> aliases_;
};

// Nothing after it in its block runs.
bool ends_block(tree::Op op);
// Whether it gives a value that another of its type could stand for.
bool is_plain_value(const tree::Node& node);
// The node in whose block each lies, or kNoBlock for a global.
std::vector<tree::Id> owners_in(const tree::Tree& tree);

}  // namespace tileproof::explain
