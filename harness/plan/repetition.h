#pragma once

#include "plan/plan.h"

// A plan that repeats is one cell of a large frame. The device draws all of it, and the reference
// only the cell.
namespace tileproof {

// What a device is given: an ordinary plan, with the cell side by side from the top left. A plan
// that does not repeat comes back as it is.
Plan repeated(const Plan& plan);

// Whether it covers its whole target with one depth, normal and material. Such a mesh is not
// repeated, but drawn once across the large frame, as a light or a sky is.
bool is_sheet(const Mesh& mesh);

// The columns and rows of cells that cover an image. The last of each may be cut short.
constexpr Size cells_in(Size image, Size cell) {
  return {(image.width + cell.width - 1) / cell.width,
          (image.height + cell.height - 1) / cell.height};
}

// Of a plan that repeats.
inline Size cell_of(const Plan& plan) { return plan.images[0].size; }
inline Rect repeated_area(const Repetition& repetition) {
  return repetition.area.value_or(whole(repetition.over));
}
inline Rect drawn_cells(const Plan& plan) {
  return plan.repetition->drawn.value_or(whole(cells_in(plan.repetition->over, cell_of(plan))));
}

// The parts of a large frame that have different answers. `bare` is inside the render area, but
// not among the drawn cells.
TILEPROOF_ENUM(Zone, drawn, bare, outside)

// What the pixels of a zone are judged by.
Plan as_seen_in(Zone zone, Plan plan);
// The first cell that lies wholly within the render area and in that zone, in pixels.
std::optional<Rect> first_whole_cell(const Plan& plan, Zone zone);

}  // namespace tileproof
