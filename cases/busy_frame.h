#pragma once

#include "plan/frame.h"

namespace tileproof {

// A frame in which every piece of state and every kind of operation shows, and which needs nothing
// that a device may lack. Neighbouring draws differ in little, so most state outlives a draw.
Frame busy_frame(int samples, std::optional<Format> depth, bool is_transient);

}  // namespace tileproof
