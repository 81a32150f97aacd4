#pragma once

#include <functional>

#include "run/supervisor.h"

// What `run` and `explore` share: beginning a run in a folder, or taking up the one that is there.
namespace tileproof {

using Sitting = std::function<Exit(ResultFolder& folder, RunOptions options, bool resuming)>;

// Does not return in a worker that has started afresh.
Exit hold_sitting(RunOptions options, const Sitting& sitting);

// Options that are not given again are taken from the earlier run, and those that are must agree.
void inherit_options(const Results& earlier, Selection& selection);

// With no layout and no case yet.
Results new_results(const Selection& selection);

// Those of these cases that have yet to run. It makes the results and the folder ready for them.
Agenda take_up(const Suite& suite, const std::vector<size_t>& indices,
               ResultFolder::Earlier& earlier, RunOptions& options, ResultFolder& folder);

// Puts the results on the disk, and concludes the run.
Exit end_sitting(ResultFolder& folder, RunOptions options, const Agenda& agenda,
                 const Results& results);

}  // namespace tileproof
