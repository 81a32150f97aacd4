#pragma once

#include "plan/mesh.h"

// What a mesh's primitives become in the framebuffer.
namespace tileproof {

// A triangle, or a piece of one that reaches behind the eye or far outside the viewport. It may
// still cross the near and far planes, and the viewport's edges.
struct Facet {
  std::array<Projected, 3> corners;
  std::array<std::array<float, 3>, 3> normals;
  Corners vertices;  // Of the whole triangle.
  bool is_piece = false;
  // How far each corner moves for each step that the whole triangle's projected vertices do. A
  // rasteriser that interpolates from those, and not from the corners, snaps them instead.
  std::array<float, 3> leverage{1, 1, 1};
};

// Whether a position can be projected as it is.
bool is_near_the_view(const Vec4& clip);
void add_facets(const Mesh& mesh, Corners triangle, const Viewport& viewport,
                std::vector<Facet>& facets);
// Of a mesh of triangles.
std::vector<Facet> facets_of(const Mesh& mesh, const Viewport& viewport);

// At most, if neither the viewport nor anything else hides them.
double pixels_drawn(const Mesh& mesh, const Viewport& viewport, Size target);
// Whether two of its primitives may cover one sample. Sharing an edge is not overlapping.
bool overlaps_itself(const Mesh& mesh, const Viewport& viewport);

}  // namespace tileproof
