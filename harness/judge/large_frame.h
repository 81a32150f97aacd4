#pragma once

#include "judge/judge.h"

namespace tileproof {

// Judges every pixel of a frame that repeats. The device renders the large plans, and `judge_cell`
// gets the frame's own with a bench that shows it a cell's worth of their pixels at a time.
Judged judge_large_frame(const Frame& frame, Bench& bench,
                         const std::function<Judged(Bench&)>& judge_cell);

}  // namespace tileproof
