#pragma once

#include "deferred/deferred_frame.h"

namespace tileproof {

// Has a lowered frame compared field by field. `has_ambient` says whether it gets to that stage.
void add_field_lanes(const DeferredFrame& frame, bool has_ambient, Frame& lowered);

}  // namespace tileproof
