#pragma once

#include "plan/frame.h"

namespace tileproof::exporting {

// All that the judge has a device render for a frame, each as a frame of its own that does not
// repeat and has no claims. The first is the frame as it is planned.
std::vector<Frame> renderings_of(const Frame& frame);

// With patterns of poison that take a few lines to write down.
Frame with_short_patterns(Frame frame);

}  // namespace tileproof::exporting
