#include "plan/shapes.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <numbers>
#include <numeric>

#include "base/random.h"

namespace tileproof {
namespace {

glm::dvec3 to_glm(const Vec3& v) { return {v[0], v[1], v[2]}; }

std::array<float, 3> to_floats(const glm::dvec3& v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

// Two triangles of the corners top left, top right, bottom left and bottom right.
constexpr std::array kQuadCorners{0, 1, 2, 2, 1, 3};

// Culls the last triangle for a camera at the origin. Left in, it would crowd the silhouette with
// edges whose coverage is open.
void drop_if_facing_away(Mesh& mesh) {
  const auto corner = [&](size_t from_end) {
    const auto [x, y, z] = mesh.vertices[mesh.vertices.size() - from_end].position;
    return glm::dvec3(x, y, z);
  };
  if (glm::dot(glm::cross(corner(2) - corner(3), corner(1) - corner(3)), corner(1)) <= 0) {
    mesh.vertices.resize(mesh.vertices.size() - 3);
  }
}

}  // namespace

FlatMesh& FlatMesh::vertex(Point at, double depth, uint32_t material, const Vec3& normal) {
  const glm::dvec3 position{2 * at.x / target_.width - 1, 2 * at.y / target_.height - 1, depth};
  mesh_.vertices.push_back({to_floats(position), to_floats(to_glm(normal)), material});
  return *this;
}

FlatMesh& FlatMesh::restart() {
  mesh_.restarts.push_back(static_cast<uint32_t>(mesh_.vertices.size()));
  return *this;
}

FlatMesh& FlatMesh::textured_quad(Rect area, double depth, Point from, Point to, double layer) {
  return curved_quad(area, depth, 0,
                     {{{from.x, from.y, layer},
                       {to.x, from.y, layer},
                       {from.x, to.y, layer},
                       {to.x, to.y, layer}}});
}

FlatMesh& FlatMesh::triangle(Point a, Point b, Point c, double depth, uint32_t material) {
  for (const Point corner : {a, b, c}) vertex(corner, depth, material);
  return *this;
}

FlatMesh& FlatMesh::quad(Rect area, double depth, uint32_t material) {
  return curved_quad(area, depth, material, {});
}

FlatMesh& FlatMesh::curved_quad(Rect area, double depth, uint32_t material,
                                const std::array<Vec3, 4>& normals) {
  for (const int corner : kQuadCorners) {
    const int x = area.x + corner % 2 * area.width;
    const int y = area.y + corner / 2 * area.height;
    vertex({static_cast<double>(x), static_cast<double>(y)}, depth, material, normals[corner]);
  }
  return *this;
}

FlatMesh& FlatMesh::grid(Size cell, uint32_t count, double depth) {
  const int columns = target_.width / cell.width;
  for (int i = 0; i < static_cast<int>(count); ++i) {
    quad({i % columns * cell.width, i / columns * cell.height, cell.width, cell.height}, depth, i);
  }
  return *this;
}

Matrix Camera::projection() const {
  const auto [scale, offset] = depth_to_distance();
  Matrix matrix{};
  matrix[0] = static_cast<float>(2 / (spread * target.width));
  matrix[5] = static_cast<float>(-2 / (spread * target.height));
  matrix[10] = -offset;
  matrix[11] = -1;
  matrix[14] = -scale;
  return matrix;
}

std::array<float, 2> Camera::depth_to_distance() const {
  return {static_cast<float>(near * far / (far - near)), static_cast<float>(far / (far - near))};
}

void add_sphere(Mesh& mesh, const Vec3& centre, double radius, uint32_t material) {
  constexpr int kRings = 10;
  constexpr int kSegments = 20;
  const auto add_corner = [&](int segment, int ring) {
    const double around = 2 * std::numbers::pi * (segment % kSegments) / kSegments;
    const double down = std::numbers::pi * ring / kRings;
    const double girth = ring % kRings == 0 ? 0 : std::sin(down);
    const glm::dvec3 normal{girth * std::sin(around), std::cos(down), girth * std::cos(around)};
    mesh.vertices.push_back(
        {to_floats(to_glm(centre) + normal * radius), to_floats(normal), material});
  };
  for (int ring = 0; ring < kRings; ++ring) {
    // At each pole one of the quad's two triangles has no area.
    const int first = ring == 0 ? 3 : 0;
    const int last = ring == kRings - 1 ? 3 : 6;
    for (int segment = 0; segment < kSegments; ++segment) {
      for (int i = first; i < last; ++i) {
        add_corner(segment + kQuadCorners[i] % 2, ring + kQuadCorners[i] / 2);
        if (i % 3 == 2) drop_if_facing_away(mesh);
      }
    }
  }
}

void add_panel(Mesh& mesh, const Vec3& centre, const Vec3& across, const Vec3& up,
               uint32_t material) {
  const glm::dvec3 normal = glm::normalize(glm::cross(to_glm(across), to_glm(up)));
  for (const int corner : kQuadCorners) {
    const glm::dvec3 position = to_glm(centre) + to_glm(across) * (corner % 2 ? 1.0 : -1.0) +
                                to_glm(up) * (corner / 2 ? -1.0 : 1.0);
    mesh.vertices.push_back({to_floats(position), to_floats(normal), material});
  }
}

Mesh turned_over(Mesh mesh) {
  std::reverse(mesh.vertices.begin(), mesh.vertices.end());
  return mesh;
}

Mesh with_unorm16_positions(Mesh mesh) {
  for (int axis = 0; axis < 3; ++axis) {
    float low = INFINITY;
    float high = -INFINITY;
    for (const Vertex& vertex : mesh.vertices) {
      low = std::min(low, vertex.position[axis]);
      high = std::max(high, vertex.position[axis]);
    }
    const float extent = high > low ? high - low : 1;
    for (Vertex& vertex : mesh.vertices) {
      vertex.position[axis] = std::round((vertex.position[axis] - low) / extent * 65535) / 65535;
    }
    for (int row = 0; row < 4; ++row) {
      mesh.transform[12 + row] += mesh.transform[4 * axis + row] * low;
      mesh.transform[4 * axis + row] *= extent;
    }
  }
  mesh.unorm16_positions = true;
  return mesh;
}

Mesh with_triangles_shuffled(Mesh mesh, uint32_t seed) {
  std::vector<size_t> order(mesh.vertices.size() / 3);
  std::iota(order.begin(), order.end(), 0);
  Random(seed).shuffle(order);
  const std::vector<Vertex> original = mesh.vertices;
  for (size_t i = 0; i < original.size(); ++i)
    mesh.vertices[i] = original[order[i / 3] * 3 + i % 3];
  return mesh;
}

}  // namespace tileproof
