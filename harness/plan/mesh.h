#pragma once

#include <cstdint>
#include <vector>

#include "plan/geometry.h"

namespace tileproof {

struct Vertex {
  std::array<float, 3> position{};
  std::array<float, 3> normal{};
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
  double depth;
  double inverse_w;
  bool is_on_grid;  // So snapping cannot move it.
};

// A triangle list.
struct Mesh {
  std::vector<Vertex> vertices;
  Matrix transform = kIdentity;
  bool unorm16_positions = false;  // Positions are then multiples of 1/65535 in [0, 1].

  Projected project(size_t vertex, Size target) const;
  std::array<Projected, 3> project_triangle(size_t first_vertex, Size target) const;
  // At most, if nothing hides them.
  double pixels_drawn(Size target) const;
  // Whether two of its triangles may cover one sample. Sharing an edge is not overlapping.
  bool overlaps_itself(Size target) const;
  bool operator==(const Mesh&) const = default;
};

// Of a triangle. It is positive if the corners run clockwise in the picture.
double twice_the_area(Point from, Point to, Point point);

}  // namespace tileproof
