#include "reference/primitive.h"

namespace tileproof::reference {
namespace {

bool is_culled(bool faces_front, Cull cull) {
  return cull == Cull::both || cull == (faces_front ? Cull::front : Cull::back);
}

// A vertex exactly on a plane is inside it, if the device cannot have rounded it out.
bool may_cross_a_plane(const Mesh& mesh, const Facet& facet) {
  bool z_is_w = true;
  for (int column = 0; column < 4; ++column)
    z_is_w &= mesh.transform[4 * column + 2] == mesh.transform[4 * column + 3];
  const double doubt = mesh.transform == kIdentity || z_is_w ? 0 : kFixedFunctionError;
  return std::ranges::any_of(facet.corners, [&](const Projected& corner) {
    return corner.depth < doubt || corner.depth > 1 - doubt;
  });
}

}  // namespace

void add_primitives(const Draw& draw, Size target, Doubts doubts, uint32_t first_identity,
                    std::vector<Primitive>& primitives) {
  if (draw.rasterizer_discard) return;
  const Mesh& mesh = *draw.mesh;
  const Viewport viewport = draw.viewport_in(target);
  std::vector<Facet> facets;
  uint32_t number = 0;
  for (const Corners vertices : mesh.primitives()) {
    const Vertex& provoking = mesh.vertices[vertices[0]];
    ++number;
    if (mesh.corner_count() < 3) {
      const int breadth =
          mesh.corner_count() == 1 ? static_cast<int>(provoking.normal[0]) : draw.line_width;
      primitives.emplace_back(Stroke(mesh, vertices, viewport, breadth, doubts), vertices,
                              provoking.material, true);
      continue;
    }
    facets.clear();
    add_facets(mesh, vertices, viewport, facets);
    for (const Facet& facet : facets) {
      const Triangle triangle(facet, {viewport.area.width, viewport.area.height}, doubts,
                              !draw.depth.clamp && may_cross_a_plane(mesh, facet));
      const bool faces_front = triangle.is_clockwise() == draw.clockwise;
      if (triangle.is_degenerate() || is_culled(faces_front, draw.cull)) continue;
      primitives.emplace_back(triangle, vertices, provoking.material, faces_front).identity =
          first_identity == 0 ? 0 : first_identity + number;
    }
  }
}

}  // namespace tileproof::reference
