#pragma once

#include "explore/state.h"

// Draws with generated programs, among the others of a random frame.
namespace tileproof::explore {

// Each takes a driver as long to compile as several of the plain ones.
bool has_room_for_program(Sketch& sketch);

// To the last step. The mesh is of flat triangles. A draw that reads needs a checkpoint before its
// step.
void add_generated_draw(Sketch& sketch, const Mesh& mesh, bool reads, Freedom freedom);

}  // namespace tileproof::explore
