#pragma once

#include "measure/workload.h"

// Cuts a frame into the draws that are timed, and leaves its picture as it is.
namespace tileproof::measure {

// In each render pass, on any path. Turnip never chooses tiles for one with fewer than 5.
inline constexpr int kLeastDraws = 8;

// `large` is the picture's plan once it is repeated, or a stage of that.
Plan in_many_draws(const TimedPicture& picture, Plan large);

// What the device draws of a picture.
Plan timed_plan(const TimedPicture& picture);

}  // namespace tileproof::measure
