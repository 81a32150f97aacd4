#pragma once

#include "explore/targets.h"

namespace tileproof::explore {

struct PassOrder {
  bool is_first = true;  // To draw to its targets.
  bool is_last = true;
  bool is_simple = false;  // One step of a few draws.
  int shadow_map = kUnused;
};

// It stores all, and leaves nothing undefined.
void add_random_pass(Sketch& sketch, const Targets& targets, const PassOrder& order);

}  // namespace tileproof::explore
