#pragma once

#include "judge/suite.h"
#include "run/options.h"

namespace tileproof {

SuiteSource source_of(const Selection& selection);

// The indices of the cases that every option keeps, in suite order. Throws BadInput if none is.
std::vector<size_t> select_cases(const Suite& suite, const Selection& selection);

}  // namespace tileproof
