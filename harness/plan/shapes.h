#pragma once

#include "base/shared.h"
#include "plan/mesh.h"

namespace tileproof {

// Builds a mesh in pixel coordinates, for a target of the given size.
class FlatMesh {
 public:
  explicit FlatMesh(Size target, Topology topology = Topology::triangles)
      : target_(target), mesh_{.topology = topology} {}

  FlatMesh& triangle(Point a, Point b, Point c, double depth, uint32_t material = 0);
  FlatMesh& quad(Rect area, double depth, uint32_t material = 0);
  // A quad whose normal runs linearly between its corners': top left, top right, bottom left and
  // bottom right.
  FlatMesh& curved_quad(Rect area, double depth, uint32_t material,
                        const std::array<Vec3, 4>& normals);
  // The same, with texture coordinates that run from one corner to the other.
  FlatMesh& textured_quad(Rect area, double depth, Point from, Point to, double layer = 0);
  // One vertex, for the other topologies.
  FlatMesh& vertex(Point at, double depth, uint32_t material, const Vec3& normal = {});
  // The next vertex begins a strip or a fan.
  FlatMesh& restart();
  // Cells row by row from the top left, each with the next material.
  FlatMesh& grid(Size cell, uint32_t count, double depth);

  const Mesh& mesh() const { return mesh_; }
  operator Shared<Mesh>() const { return mesh_; }

 private:
  Size target_;
  Mesh mesh_;
};

// A camera at the origin that looks down -z, with +y up.
struct Camera {
  Size target;
  double spread = 0;  // The width of a pixel at distance 1.
  double near = 1;
  double far = 32;

  Matrix projection() const;
  // distance = first / (second - depth)
  std::array<float, 2> depth_to_distance() const;
};

// The half that a camera at the origin sees.
void add_sphere(Mesh& mesh, const Vec3& centre, double radius, uint32_t material);
// A parallelogram reaching `across` and `up` to each side of its centre.
void add_panel(Mesh& mesh, const Vec3& centre, const Vec3& across, const Vec3& up,
               uint32_t material);

// With every triangle facing the other way.
Mesh turned_over(Mesh mesh);
// The same mesh with its positions stored as UNORM16 within its bounding box.
Mesh with_unorm16_positions(Mesh mesh);
Mesh with_triangles_shuffled(Mesh mesh, uint32_t seed);

}  // namespace tileproof
