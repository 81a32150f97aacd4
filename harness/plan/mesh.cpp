#include "plan/mesh.h"

#include <algorithm>
#include <cmath>

namespace tileproof {
namespace {

using Corners = std::array<Point, 3>;

// Pairs are tried one by one, so a larger mesh is taken to overlap.
constexpr size_t kMostTrianglesToPair = 2048;

bool is_on_grid(double coordinate, int extent) {
  const double steps = coordinate / kSubpixel;
  return coordinate >= 0 && coordinate <= extent && steps == std::floor(steps);
}

bool has_edge_that_parts(const Corners& own, const Corners& other) {
  for (int i = 0; i < 3; ++i) {
    const Point from = own[i];
    const Point to = own[(i + 1) % 3];
    const double inside = twice_the_area(from, to, own[(i + 2) % 3]);
    const auto is_outside = [&](Point point) {
      return twice_the_area(from, to, point) * inside <= 0;
    };
    if (std::ranges::all_of(other, is_outside)) return true;
  }
  return false;
}

}  // namespace

double twice_the_area(Point from, Point to, Point point) {
  return (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
}

Projected Mesh::project(size_t vertex, Size target) const {
  Vec4 clip{};
  for (int row = 0; row < 4; ++row) {
    clip[row] = transform[12 + row];
    for (int axis = 0; axis < 3; ++axis) {
      clip[row] += double{transform[4 * axis + row]} * vertices[vertex].position[axis];
    }
  }
  const Point at{(clip[0] / clip[3] + 1) * target.width / 2,
                 (clip[1] / clip[3] + 1) * target.height / 2};
  return {
      at, clip[2] / clip[3], 1 / clip[3],
      is_on_grid(at.x, target.width) && is_on_grid(at.y, target.height) && transform == kIdentity};
}

std::array<Projected, 3> Mesh::project_triangle(size_t first_vertex, Size target) const {
  return {project(first_vertex, target), project(first_vertex + 1, target),
          project(first_vertex + 2, target)};
}

double Mesh::pixels_drawn(Size target) const {
  double pixels = 0;
  for (size_t v = 0; v + 2 < vertices.size(); v += 3) {
    const auto [p, q, r] = project_triangle(v, target);
    pixels += std::min<double>(std::abs(twice_the_area(p.at, q.at, r.at)) / 2, target.pixels());
  }
  return pixels;
}

bool Mesh::overlaps_itself(Size target) const {
  if (vertices.size() / 3 > kMostTrianglesToPair) return true;
  std::vector<Corners> earlier;
  for (size_t v = 0; v + 2 < vertices.size(); v += 3) {
    const Corners next{project(v, target).at, project(v + 1, target).at, project(v + 2, target).at};
    for (const Corners& each : earlier) {
      if (!has_edge_that_parts(each, next) && !has_edge_that_parts(next, each)) return true;
    }
    earlier.push_back(next);
  }
  return false;
}

}  // namespace tileproof
