#include "explore/sketch.h"

namespace tileproof::explore {

void Sketch::add_checkpoint() {
  std::vector<std::string>& checkpoints = frame.checks.checkpoints;
  if (!finished_step.empty() && !std::ranges::count(checkpoints, finished_step))
    checkpoints.push_back(finished_step);
  draws_since_checkpoint = 0;
}

}  // namespace tileproof::explore
