#pragma once

#include "program/program.h"
#include "program/tree/tree.h"

namespace tileproof::tree {

// SPIR-V for a tree that has passed `check`, in its manner, with this way of reading attachments.
std::vector<uint32_t> emit(const Tree& tree, const Interface& interface, Read read);

}  // namespace tileproof::tree
