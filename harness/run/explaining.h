#pragma once

#include "explain/causes.h"
#include "run/results.h"

namespace tileproof {

// Goes on from the causes that the run's folder has, for as long as the options allow, and keeps
// the folder up to date. The caller holds the folder's lock. It changes no result. Throws BadInput
// and CannotRun, having saved what it had found.
Explanation explain_run(const RunOptions& options, const Results& results);

}  // namespace tileproof
