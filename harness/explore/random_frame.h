#pragma once

#include "plan/frame.h"

namespace tileproof::explore {

// A valid frame with its path and recording. A seed gives the same one everywhere.
Frame random_frame(uint32_t seed, Format depth_stencil_format);

}  // namespace tileproof::explore
