#pragma once

#include "deferred/layout.h"
#include "explain/edits.h"

namespace tileproof::explain {

// Gives each program a variant that fits its step, and the constants that it needs. A deferred
// program comes from the user's layout, if there is one, or from a built-in one.
void relink(Frame& frame, const Layout* users_layout);

// The frame as an edit leaves it, without what was dropped and all that depended on that. Nothing
// if that is not valid.
std::optional<Frame> repaired(const Frame& frame, const Edit& edit, const Layout* users_layout);

}  // namespace tileproof::explain
