#pragma once

#include "explore/sketch.h"

// Each makes a sketch's plan and checks.
namespace tileproof::explore {

void make_composed_frame(Sketch& sketch);
void make_deferred_frame(Sketch& sketch);
void make_table_frame(Sketch& sketch);
void make_in_place_frame(Sketch& sketch);
void make_specimen_frame(Sketch& sketch);
void make_varying_frame(Sketch& sketch);
void make_walk_frame(Sketch& sketch);

}  // namespace tileproof::explore
