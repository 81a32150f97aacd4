#pragma once

#include "explore/sketch.h"

namespace tileproof::explore {

// The copies, blits, resolves and dispatches that the frame has, each with this chance.
void add_random_transfers(Sketch& sketch, int percent);

}  // namespace tileproof::explore
