#pragma once

#include "run/results.h"

namespace tileproof {

// Ends a run whose results are on the disk: explains its failures, and prints the summary. Nothing
// that goes wrong in explaining changes the exit code.
Exit conclude_run(const RunOptions& options, const Results& results);

}  // namespace tileproof
