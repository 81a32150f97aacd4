#pragma once

#include "judge/finding.h"
#include "plan/checks.h"

namespace tileproof {

// A warning if light that should be bright is NaN, infinite or close to black.
Finding shows_highlight(const Image& lit, const Image& ideal);
// Whether a frame asks for that warning. It then covers NaN, in the pixels that have no bound.
bool reports_highlight(const Checks& checks);

}  // namespace tileproof
