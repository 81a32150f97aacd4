#pragma once

#include "plan/frame.h"

namespace tileproof::exporting {

// All that the judge has a device render for a frame, each as a frame of its own that does not
// repeat and has no claims. The first is the frame as it is planned.
std::vector<Frame> renderings_of(const Frame& frame);

// With no pattern of poison in an image that is only rendered to, and a short one in the others.
Frame with_plain_poison(Frame frame);

}  // namespace tileproof::exporting
