#pragma once

#include "run/results.h"

namespace tileproof {

// A POSIX shell command that runs this case alone, with the same driver, layers and options.
std::string reproduce_command(const RunOptions& options, const Results& results,
                              const CaseRecord& record);

}  // namespace tileproof
