#pragma once

#include "deferred/deferred_frame.h"

// Screens for a cell to repeat over, and the scenes of such cells. Each side of a cell is a prime
// above 75, so no tile or bin of any size lines up with it, and its content crosses every seam.
namespace tileproof::phone {

// Nine draws in a cell make over 200 in a pass.
Repetition landscape();
Repetition portrait();
// A cheaper phone's, for frames with four samples.
Repetition small_screen();

inline constexpr Size kCell{83, 79};

// The 8 classes by the 32 masks, with an object for each row.
Scene every_packed_byte();
// A sphere of each class, and walls behind them, in perspective.
Scene gallery();
// The highlight on a metal of this roughness, from normals that are interpolated.
Scene highlight(double roughness);
// Flat triangles of all classes, nearly from front to back, over a part of the cell.
Scene layers();

// Gives neighbouring draws of the geometry stage different state, with the same picture.
void vary_state(Plan& plan);

}  // namespace tileproof::phone
