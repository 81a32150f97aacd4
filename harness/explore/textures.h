#pragma once

#include "explore/sketch.h"

// Draws of the last step that sample a texture, without their state.
namespace tileproof::explore {

// The pictures of colour that the last pass may sample.
std::vector<int> pictures_outside_pass(Sketch& sketch);

// A surface with a new material, or with what an earlier operation made. No output may be integer.
Draw random_textured_draw(Sketch& sketch);
// A sun that lights the second input, where this view of depth lets it.
Draw random_shadowed_draw(Sketch& sketch, int map, Shared<Mesh> mesh);

}  // namespace tileproof::explore
