#pragma once

#include "judge/judge.h"

namespace tileproof {

// For a frame that has passed its stages. It adds its figures and pictures to `judged`.
Finding check_claim(const Claim& claim, const Frame& frame, Bench& bench, Judged& judged);

}  // namespace tileproof
