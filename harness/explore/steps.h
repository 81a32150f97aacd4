#pragma once

#include "explore/sketch.h"

// The commands of a random step.
namespace tileproof::explore {

// What a step's draws do with its inputs.
enum class Work {
  nothing,  // It has no draws.
  painting,
  folding,    // Each output is made from the input of its number.
  gathering,  // One output is made from all the inputs.
  relaying,   // One output shows the second input, or depth, as it is or in a shadow.
  computing   // Generated programs, which take any inputs and outputs.
};

struct StepOrder {
  Work work = Work::painting;
  int draws = 1;
  std::optional<int> spared;   // A view that the pass must not write.
  std::vector<int> undefined;  // Views that the step must first cover.
  int shadow_map = kUnused;
};

// The last step has its inputs and outputs, and gets its commands.
void add_random_commands(Sketch& sketch, const StepOrder& order);

}  // namespace tileproof::explore
