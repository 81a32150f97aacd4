#include "plan/mesh.h"

#include <cmath>

namespace tileproof {
namespace {

bool is_on_grid(double coordinate, int extent) {
  const double steps = coordinate / kSubpixel;
  return coordinate >= 0 && coordinate <= extent && steps == std::floor(steps);
}

// Number `i` of a strip or a fan that begins at `first` (drawing-primitive-topologies).
Corners corners_in_strip(Topology topology, uint32_t first, uint32_t i) {
  const uint32_t v = first + i;
  if (topology == Topology::line_strip) return {v, v + 1, v + 1};
  if (topology == Topology::triangle_fan) return {v + 1, v + 2, first};
  return {v, v + 1 + i % 2, v + 2 - i % 2};
}

}  // namespace

double twice_the_area(Point from, Point to, Point point) {
  return (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
}

Projected Viewport::project(const Vec4& clip) const {
  const double down = (flipped ? -clip[1] : clip[1]) / clip[3];
  const Point within{(clip[0] / clip[3] + 1) * area.width / 2, (down + 1) * area.height / 2};
  return {{area.x + within.x, area.y + within.y},
          clip[2] / clip[3],
          1 / clip[3],
          is_on_grid(within.x, area.width) && is_on_grid(within.y, area.height)};
}

int Mesh::corner_count() const {
  if (topology == Topology::points) return 1;
  return topology == Topology::lines || topology == Topology::line_strip ? 2 : 3;
}

bool Mesh::is_list() const {
  using enum Topology;
  return topology == triangles || topology == lines || topology == points;
}

std::vector<Corners> Mesh::primitives() const {
  const auto count = static_cast<uint32_t>(vertices.size());
  const auto corners = static_cast<uint32_t>(corner_count());
  std::vector<Corners> all;
  if (is_list()) {
    all.reserve(count / corners);
    for (uint32_t v = 0; v + corners <= count; v += corners)
      all.push_back({v, v + (corners > 1), v + corners - 1});
    return all;
  }
  for (size_t strip = 0; strip <= restarts.size(); ++strip) {
    const uint32_t first = strip == 0 ? 0 : restarts[strip - 1];
    const uint32_t end = strip == restarts.size() ? count : restarts[strip];
    for (uint32_t i = 0; first + i + corners <= end; ++i)
      all.push_back(corners_in_strip(topology, first, i));
  }
  return all;
}

Vec4 Mesh::clip_position(size_t vertex) const {
  Vec4 clip{};
  for (int row = 0; row < 4; ++row) {
    clip[row] = transform[12 + row];
    for (int axis = 0; axis < 3; ++axis) {
      clip[row] += double{transform[4 * axis + row]} * vertices[vertex].position[axis];
    }
  }
  return clip;
}

Projected Mesh::project(size_t vertex, const Viewport& viewport) const {
  Projected result = viewport.project(clip_position(vertex));
  result.is_on_grid = result.is_on_grid && transform == kIdentity;
  return result;
}

std::array<Projected, 3> Mesh::project_triangle(size_t first_vertex, Size target) const {
  return {project(first_vertex, target), project(first_vertex + 1, target),
          project(first_vertex + 2, target)};
}

}  // namespace tileproof
