#pragma once

#include "explore/sketch.h"

namespace tileproof::explore {

// It writes an image, which becomes a picture, or works among the words of a buffer or a workgroup.
void add_generated_dispatch(Sketch& sketch);

}  // namespace tileproof::explore
