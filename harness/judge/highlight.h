#pragma once

#include "judge/finding.h"
#include "plan/image.h"

namespace tileproof {

// A warning if light that should be bright is NaN, infinite or close to black.
Finding shows_highlight(const Image& lit, const Image& ideal);

}  // namespace tileproof
