#pragma once

#include "program/tree/tree.h"

namespace tileproof::tree {

// With no function but its entry point. An early return leaves a choice around the callee's body,
// by way of a flag where it lies in a loop or a choice of its own.
Tree inlined(const Tree& tree);

}  // namespace tileproof::tree
