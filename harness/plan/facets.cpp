#include "plan/facets.h"

#include <algorithm>
#include <cmath>

namespace tileproof {
namespace {

// In halves of the viewport, from its centre. A triangle that reaches beyond the first is cut at
// the second, which is far enough out that no sample sees the cut.
constexpr double kFurthestWhole = 33;
constexpr double kCutAt = 1.5;
// Pairs are tried one by one, so a larger mesh is taken to overlap.
constexpr size_t kMostVerticesToPair = 6144;

struct ClipVertex {
  Vec4 position;
  std::array<float, 3> normal;
  Vec3 shares{};  // Of its w, from each of the triangle's vertices.
};

// Always from the inside out, so that two triangles cut their common edge at one point.
ClipVertex crossing(const ClipVertex& inside, double depth_inside, const ClipVertex& outside,
                    double depth_outside) {
  const double share = depth_inside / (depth_inside - depth_outside);
  ClipVertex result{};
  for (int c = 0; c < 4; ++c)
    result.position[c] = std::lerp(inside.position[c], outside.position[c], share);
  for (int c = 0; c < 3; ++c) {
    result.normal[c] = std::lerp(inside.normal[c], outside.normal[c], static_cast<float>(share));
    result.shares[c] = std::lerp(inside.shares[c], outside.shares[c], share);
  }
  return result;
}

std::vector<ClipVertex> cut_at_side(const std::vector<ClipVertex>& polygon, int axis, double sign) {
  const auto depth = [&](const ClipVertex& each) {
    return kCutAt * each.position[3] + sign * each.position[axis];
  };
  std::vector<ClipVertex> kept;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const ClipVertex& from = polygon[i];
    const ClipVertex& to = polygon[(i + 1) % polygon.size()];
    if (depth(from) >= 0) kept.push_back(from);
    if (depth(from) >= 0 && depth(to) < 0)
      kept.push_back(crossing(from, depth(from), to, depth(to)));
    if (depth(from) < 0 && depth(to) >= 0)
      kept.push_back(crossing(to, depth(to), from, depth(from)));
  }
  return kept;
}

bool has_edge_that_parts(const Facet& own, const Facet& other) {
  for (int i = 0; i < 3; ++i) {
    const Point from = own.corners[i].at;
    const Point to = own.corners[(i + 1) % 3].at;
    const double inside = twice_the_area(from, to, own.corners[(i + 2) % 3].at);
    const auto is_outside = [&](const Projected& corner) {
      return twice_the_area(from, to, corner.at) * inside <= 0;
    };
    if (std::ranges::all_of(other.corners, is_outside)) return true;
  }
  return false;
}

}  // namespace

bool is_near_the_view(const Vec4& clip) {
  return clip[3] > 0 && std::max(std::abs(clip[0]), std::abs(clip[1])) <= kFurthestWhole * clip[3];
}

void add_facets(const Mesh& mesh, Corners triangle, const Viewport& viewport,
                std::vector<Facet>& facets) {
  if (std::ranges::all_of(triangle,
                          [&](uint32_t v) { return is_near_the_view(mesh.clip_position(v)); })) {
    Facet& facet = facets.emplace_back(Facet{.vertices = triangle});
    for (int i = 0; i < 3; ++i) {
      facet.corners[i] = mesh.project(triangle[i], viewport);
      facet.normals[i] = mesh.vertices[triangle[i]].normal;
    }
    return;
  }
  std::vector<ClipVertex> polygon;
  for (size_t i = 0; i < 3; ++i) {
    polygon.push_back({mesh.clip_position(triangle[i]), mesh.vertices[triangle[i]].normal});
    polygon[i].shares[i] = polygon[i].position[3];
  }
  for (int side = 0; side < 4; ++side) polygon = cut_at_side(polygon, side / 2, side % 2 ? 1 : -1);
  for (size_t last = 2; last < polygon.size(); ++last) {
    Facet& facet = facets.emplace_back(Facet{.vertices = triangle, .is_piece = true});
    for (size_t i = 0; i < 3; ++i) {
      const ClipVertex& corner = polygon[i == 0 ? 0 : last + i - 2];
      facet.corners[i] = viewport.project(corner.position);
      facet.corners[i].is_on_grid = false;
      facet.normals[i] = corner.normal;
      const auto [first, second, third] = corner.shares;
      facet.leverage[i] = static_cast<float>(
          (std::abs(first) + std::abs(second) + std::abs(third)) / corner.position[3]);
    }
  }
}

std::vector<Facet> facets_of(const Mesh& mesh, const Viewport& viewport) {
  std::vector<Facet> facets;
  for (const Corners triangle : mesh.primitives()) add_facets(mesh, triangle, viewport, facets);
  return facets;
}

double pixels_drawn(const Mesh& mesh, const Viewport& viewport, Size target) {
  // As wide as a line or a point may be.
  constexpr double kBreadth = 64;
  const double all = 1.0 * target.width * target.height;
  double pixels = 0;
  std::vector<Facet> facets;
  for (const Corners primitive : mesh.primitives()) {
    if (mesh.corner_count() < 3) {
      const Point from = mesh.project(primitive[0], viewport).at;
      const Point to = mesh.project(primitive[1], viewport).at;
      pixels += std::min((std::hypot(to.x - from.x, to.y - from.y) + kBreadth) * kBreadth, all);
      continue;
    }
    facets.clear();
    add_facets(mesh, primitive, viewport, facets);
    for (const Facet& each : facets) {
      const auto [p, q, r] = each.corners;
      pixels += std::min(std::abs(twice_the_area(p.at, q.at, r.at)) / 2, all);
    }
  }
  return pixels;
}

bool overlaps_itself(const Mesh& mesh, const Viewport& viewport) {
  if (mesh.vertices.size() > kMostVerticesToPair) return true;
  if (mesh.corner_count() < 3) return mesh.primitives().size() > 1;
  const auto x_of = [](const Projected& corner) { return corner.at.x; };
  const auto left_of = [&](const Facet& each) {
    return x_of(std::ranges::min(each.corners, {}, x_of));
  };
  std::vector<Facet> facets = facets_of(mesh, viewport);
  std::ranges::sort(facets, {}, left_of);
  for (auto one = facets.begin(); one != facets.end(); ++one) {
    const double right = x_of(std::ranges::max(one->corners, {}, x_of));
    for (auto other = one + 1; other != facets.end() && left_of(*other) < right; ++other) {
      if (one->vertices != other->vertices && !has_edge_that_parts(*one, *other) &&
          !has_edge_that_parts(*other, *one)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace tileproof
