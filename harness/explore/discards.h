#pragma once

#include "explore/sketch.h"

namespace tileproof::explore {

// Takes from a finished frame some of the stores and the memory that it can do without. Each pass
// keeps a picture, in which what it read and tested shows.
void drop_unneeded_stores(Sketch& sketch);

}  // namespace tileproof::explore
