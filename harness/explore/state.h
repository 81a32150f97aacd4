#pragma once

#include "explore/sketch.h"

namespace tileproof::explore {

// What a draw's step and pass leave it.
struct Freedom {
  bool may_be_rough = true;   // No later draw of its step reads what it writes.
  bool keeps_mesh = false;    // Its mesh and its place must stay as they are.
  std::optional<int> spared;  // A view that the pass must not write.
};

// Gives a draw of the last step its fixed-function state, as far as its program and mesh allow.
void add_random_state(Sketch& sketch, Draw& draw, const Freedom& freedom);

}  // namespace tileproof::explore
