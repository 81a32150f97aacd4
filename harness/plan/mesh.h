#pragma once

#include <cstdint>
#include <vector>

#include "base/names.h"
#include "plan/geometry.h"

namespace tileproof {

struct Vertex {
  std::array<float, 3> position{};
  std::array<float, 3> normal{};  // Or a texture coordinate. A point's size is its x.
  uint32_t material = 0;

  bool operator==(const Vertex&) const = default;
};

using Matrix = std::array<float, 16>;  // Column by column.
inline constexpr Matrix kIdentity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

// Vulkan promises 4 subpixel bits, and does not say which way a vertex snaps.
inline constexpr double kSubpixel = 1.0 / 16;

// A vertex in framebuffer coordinates.
struct Projected {
  Point at;
  double depth;  // From 0 at the near plane to 1 at the far one, whatever the viewport's range.
  double inverse_w;
  bool is_on_grid;  // So snapping cannot move it.
};

struct Viewport {
  Rect area;
  bool flipped = false;  // By a negative height.
  float min_depth = 0;
  float max_depth = 1;

  static Viewport over(Size target) { return {whole(target)}; }
  Projected project(const Vec4& clip) const;
  double depth_of(double share) const { return min_depth + share * (max_depth - min_depth); }
  bool has_usual_depths() const { return min_depth == 0 && max_depth == 1; }
  bool operator==(const Viewport&) const = default;
};

TILEPROOF_ENUM(Topology, triangles, triangle_strip, triangle_fan, lines, line_strip, points)

// The vertices of a primitive in its winding order, with the provoking one first. A line repeats
// its second, and a point its first.
using Corners = std::array<uint32_t, 3>;

struct Mesh {
  std::vector<Vertex> vertices;
  Matrix transform = kIdentity;
  bool unorm16_positions = false;  // Positions are then multiples of 1/65535 in [0, 1].
  Topology topology = Topology::triangles;
  std::vector<uint32_t> restarts;  // The vertices at which a strip or a fan begins again.

  int corner_count() const;
  bool is_list() const;
  std::vector<Corners> primitives() const;

  Vec4 clip_position(size_t vertex) const;
  Projected project(size_t vertex, const Viewport& viewport) const;
  Projected project(size_t vertex, Size target) const {
    return project(vertex, Viewport::over(target));
  }
  // Of a triangle list.
  std::array<Projected, 3> project_triangle(size_t first_vertex, Size target) const;
  bool operator==(const Mesh&) const = default;
};

// Of a triangle. It is positive if the corners run clockwise in the picture.
double twice_the_area(Point from, Point to, Point point);

}  // namespace tileproof
