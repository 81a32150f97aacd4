#pragma once

#include "plan/frame.h"

namespace tileproof {

// Throws InvalidPlan for a valid frame that would take so much memory or time that the machine, or
// a timeout, would decide its verdict.
void require_within_budget(const Frame& frame);

}  // namespace tileproof
