#pragma once

#include "program/program.h"
#include "program/tree/tree.h"

namespace tileproof::tree {

// SPIR-V for a tree that has passed `check`, in its manner, with this way of reading attachments.
std::vector<uint32_t> emit(const Tree& tree, const Interface& interface, Read read);
// Whether a module, from any compiler, has the instruction that an operation is written as.
bool has_instruction(std::span<const uint32_t> module, Op op);

}  // namespace tileproof::tree
