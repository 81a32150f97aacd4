// What explaining does to a program that has a tree.
#pragma once

#include <functional>

#include "explain/tree_editor.h"
#include "program/program.h"

namespace tileproof::explain {

using TreeEdit = std::function<void(TreeEditor&)>;

// These throw InvalidTree.
Program with_tree_edited(const Program& program, const TreeEdit& edit);
// For the attachments and textures of `wanted`. What it read of those that are gone is made up.
Program retargeted(const Program& program, const Interface& wanted);

void erase_all(TreeEditor& editor, std::initializer_list<tree::Op> statements);
void erase_stores_to(TreeEditor& editor, const std::function<bool(const tree::Node&)>& is_target);
void clear_marks(TreeEditor& editor, uint16_t marks);
bool has_marks(const tree::Tree& tree, uint16_t marks);
bool has_short_types(const tree::Tree& tree);
bool has_short_integers(const tree::Tree& tree);
void widen(TreeEditor& editor);

// The names of those that do more than move values or find an invocation's place.
std::set<std::string> operations_in(const tree::Tree& tree);

// Each list holds ways of making the tree simpler, any of which can be made together. None lets two
// invocations write to one place, which the reference would not see.
std::vector<TreeEdit> emptied_cases(const tree::Tree& tree);
std::vector<TreeEdit> erased_statements(const tree::Tree& tree);
std::vector<TreeEdit> hoisted_blocks(const tree::Tree& tree, bool takes_last);
std::vector<TreeEdit> forwarded_operands(const tree::Tree& tree, bool takes_last);
std::vector<TreeEdit> constant_values(const tree::Tree& tree, double number);
std::vector<TreeEdit> usual_manners(const tree::Tree& tree);

}  // namespace tileproof::explain
