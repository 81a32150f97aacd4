#pragma once

#include <span>
#include <string>

#include "program/tree/tree.h"

// How GLSL spells the parts of a tree.
namespace tileproof::tree {

struct Expression {
  std::string words;
  bool has_operator = false;  // So it needs brackets inside another.

  std::string as_operand() const { return has_operator ? "(" + words + ")" : words; }
};

std::string constant_text(const Type& type, std::span<const uint32_t> words);
// Such as ".y", "[2]" or ".m1".
std::string part_text(const Type& whole, uint32_t index);
// Each followed by a space.
std::string qualifiers_of(uint16_t marks);
// Of a node that computes a value from its operands alone.
Expression operation_text(const Tree& tree, const Node& node,
                          const std::vector<Expression>& operands);

}  // namespace tileproof::tree
