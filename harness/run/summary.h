#pragma once

#include "explain/causes.h"
#include "run/results.h"

namespace tileproof {

// Prints a screenful at most, which ends with the verdict. Returns that verdict's exit code.
Exit print_summary(const Results& results, const std::string& folder,
                   const Explanation& explanation);

void print_causes(const Explanation& explanation, const std::string& folder, size_t most);
// Such as "2 for 31 cases, in 1.2 s (results/causes.json)".
std::string causes_in_words(const Explanation& explanation, const std::string& folder);

}  // namespace tileproof
