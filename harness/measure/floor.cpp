#include "measure/floor.h"

#include <algorithm>

#include "plan/shapes.h"

namespace tileproof::measure {
namespace {

constexpr int kSquare = 8;
constexpr int kStripe = 32;
constexpr int kSliverWidth = kSquare * kSquare / kStripe;

// It starts left of the screen, so that slanted triangles leave no corner bare.
Rect covered_on(Size screen) {
  const auto rounded_up = [](int side, int step) { return (side + step - 1) / step * step; };
  return {-kStripe, 0, kStripe + rounded_up(screen.width, kSquare),
          rounded_up(screen.height, kStripe)};
}

uint32_t material_at(const Floor& floor, int y) {
  return floor.materials[y / kStripe % floor.materials.size()];
}

Mesh squares_of(const Floor& floor) {
  const Rect area = covered_on(floor.screen);
  FlatMesh mesh(floor.screen);
  for (int y = 0; y < area.height; y += kSquare) {
    for (int x = area.x; x < area.x + area.width; x += kSquare) {
      mesh.quad({x, y, kSquare, kSquare}, floor.depth, material_at(floor, y));
    }
  }
  return mesh.mesh();
}

Mesh slivers_of(const Floor& floor) {
  const Rect area = covered_on(floor.screen);
  FlatMesh mesh(floor.screen);
  for (int y = 0; y < area.height; y += kStripe) {
    for (int x = area.x; x < area.x + area.width; x += kSliverWidth) {
      // Half a pixel over, which keeps pixel centres off the outline.
      const auto corner = [&](int across, int down) {
        return Point{x + 0.5 + across * kSliverWidth + down * kStripe,
                     static_cast<double>(y + down * kStripe)};
      };
      mesh.triangle(corner(0, 0), corner(1, 0), corner(0, 1), floor.depth, material_at(floor, y));
      mesh.triangle(corner(0, 1), corner(1, 0), corner(1, 1), floor.depth, material_at(floor, y));
    }
  }
  return mesh.mesh();
}

}  // namespace

Size Floor::cell() const {
  return {kStripe, std::min(screen.height, kStripe * static_cast<int>(materials.size()))};
}

Mesh Floor::in_one_cell() const {
  FlatMesh mesh(cell());
  for (int y = 0; y < cell().height; y += kStripe) {
    mesh.quad({0, y, cell().width, std::min(kStripe, cell().height - y)}, depth,
              material_at(*this, y));
  }
  return mesh.mesh();
}

Mesh Floor::on_screen(Cut cut) const {
  if (cut == Cut::slivers) return slivers_of(*this);
  return cut == Cut::scattered ? with_triangles_shuffled(squares_of(*this), 1) : squares_of(*this);
}

}  // namespace tileproof::measure
