#pragma once

#include <vector>

#include "plan/mesh.h"

namespace tileproof::measure {

// Level stripes that cover the screen. However it is cut into triangles, the picture is the same.
struct Floor {
  // Each has as many triangles as the others, of the same area.
  enum class Cut {
    squares,    // Of 8 pixels, row by row.
    scattered,  // Their triangles, shuffled over the whole screen.
    slivers,    // Stretched along the diagonal, so that their bounding boxes are large.
  };

  Size screen;
  double depth = 0;
  std::vector<uint32_t> materials;  // Of the stripes, again and again.

  // After which its picture repeats, and the stripes within that.
  Size cell() const;
  Mesh in_one_cell() const;
  Mesh on_screen(Cut cut) const;
};

}  // namespace tileproof::measure
