#pragma once

#include "run/results.h"

namespace tileproof {

// Prints a screenful at most, which ends with the verdict. Returns that verdict's exit code.
Exit print_summary(const Results& results, const std::string& folder);

}  // namespace tileproof
