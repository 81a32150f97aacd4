// Meshes, and where a draw puts them.

#include <algorithm>
#include <cmath>
#include <mutex>

#include "plan/facets.h"
#include "plan/validity/parts.h"
#include "program/meanings.h"

namespace tileproof::validity {
namespace {

// How far a transform's terms may outweigh w before single precision loses the position.
constexpr double kMostCancellation = 64;

// The device transforms and clips in single precision, and the reference in double.
bool transforms_precisely(const Mesh& mesh, const Vertex& vertex, double inverse_w) {
  for (int row = 0; row < 4; ++row) {
    double terms = std::abs(mesh.transform[12 + row]);
    for (int axis = 0; axis < 3; ++axis) {
      terms += std::abs(double{mesh.transform[4 * axis + row]} * vertex.position[axis]);
    }
    if (!(terms * inverse_w <= kMostCancellation)) return false;
  }
  return inverse_w >= 0x1p-20 && inverse_w <= 0x1p20;
}

// Says whether all are near the view and precise, so that no triangle needs a closer look.
bool check_vertices(const Mesh& mesh) {
  const size_t count = mesh.vertices.size();
  require(count > 0 && (!mesh.is_list() || count % mesh.corner_count() == 0),
          "its mesh needs {} vertices for each primitive", mesh.corner_count());
  require(mesh.restarts.empty() || (!mesh.is_list() && std::ranges::is_sorted(mesh.restarts) &&
                                    mesh.restarts.size() <= count && mesh.restarts.back() < count),
          "only a strip or a fan restarts, at vertices that it has, in order");
  bool are_plain = true;
  for (size_t v = 0; v < count; ++v) {
    const Vec4 clip = mesh.clip_position(v);
    require(std::isfinite(clip[0] + clip[1] + clip[2] + clip[3]),
            "vertex {} has no finite position", v);
    are_plain = are_plain && is_near_the_view(clip) &&
                transforms_precisely(mesh, mesh.vertices[v], 1 / clip[3]);
    for (int axis = 0; axis < 3; ++axis) {
      require(std::abs(mesh.vertices[v].normal[axis]) <= 0x1p10F,
              "the normal of vertex {} is too long", v);
      if (!mesh.unorm16_positions) continue;
      const double code = mesh.vertices[v].position[axis] * 65535.0;
      require(code >= 0 && code <= 65535 && std::abs(code - std::round(code)) < 0x1p-7,
              "the position of vertex {} is no UNORM16 value", v);
    }
  }
  return are_plain;
}

// A mesh is drawn in many plans, each of which is validated.
bool check_vertices_once(const Shared<Mesh>& mesh) {
  constexpr size_t kLeastToRemember = 256;
  if (mesh->vertices.size() < kLeastToRemember) return check_vertices(*mesh);
  static std::mutex mutex;
  static std::map<std::weak_ptr<const Mesh>, bool, std::owner_less<>> are_plain;
  std::unique_lock lock(mutex);
  if (const auto found = are_plain.find(mesh.identity()); found != are_plain.end())
    return found->second;
  lock.unlock();
  const bool is_plain = check_vertices(*mesh);
  lock.lock();
  std::erase_if(are_plain, [](const auto& each) { return each.first.expired(); });
  return are_plain[mesh.identity()] = is_plain;
}

// Without depth clamping, Vulkan leaves a depth outside the viewport's range undefined.
void check_bias(const DepthState& state, const Facet& facet, const Viewport& viewport,
                Format format) {
  const auto [p, q, r] = facet.corners;
  const auto [nearest, furthest] = std::minmax({p.depth, q.depth, r.depth});
  require(p.is_on_grid && q.is_on_grid && r.is_on_grid && nearest >= 0 && furthest <= 1,
          "with depth bias, vertex {} and its triangle must lie on the grid of 1/16 pixel, and "
          "between the near and far planes",
          facet.vertices[0]);
  const double area = twice_the_area(p.at, q.at, r.at);
  if (area == 0 || state.clamp) return;
  const double across = twice_the_area({p.depth, p.at.y}, {q.depth, q.at.y}, {r.depth, r.at.y});
  const double down = twice_the_area({p.at.x, p.depth}, {q.at.x, q.depth}, {r.at.x, r.depth});
  const auto [low, high] = std::minmax({viewport.min_depth, viewport.max_depth});
  const auto [least, most] = std::minmax({viewport.depth_of(nearest), viewport.depth_of(furthest)});
  const double slope = state.slope_bias * std::hypot(across, down) / std::abs(area) * (high - low);
  const double constant = state.constant_bias * resolvable_difference(format, most)[1];
  const double rise = std::max(slope, 0.0) + std::max(constant, 0.0);
  const double fall = std::min(slope, 0.0) + std::min(constant, 0.0);
  const double clamp = state.bias_clamp;
  require(least + (clamp < 0 ? std::max(fall, clamp) : fall) >= low &&
              most + (clamp > 0 ? std::min(rise, clamp) : rise) <= high,
          "its bias takes the triangle of vertex {} out of the depth range", facet.vertices[0]);
}

void check_facet(const Mesh& mesh, const Facet& facet) {
  for (int i = 0; i < 3; ++i) {
    for (int v = 0; v < 3; ++v) {
      if (!facet.is_piece && v != i) continue;
      require(
          transforms_precisely(mesh, mesh.vertices[facet.vertices[v]], facet.corners[i].inverse_w),
          "single precision cannot transform vertex {} well enough", facet.vertices[v]);
    }
  }
}

void check_strokes(const Draw& draw, const Viewport& viewport) {
  const Mesh& mesh = *draw.mesh;
  require(!draw.depth.is_biased(), "Vulkan does not say whether lines and points get depth bias");
  for (size_t v = 0; v < mesh.vertices.size(); ++v) {
    const Projected vertex = mesh.project(v, viewport);
    require(is_near_the_view(mesh.clip_position(v)) && vertex.depth >= 0 && vertex.depth < 1 &&
                transforms_precisely(mesh, mesh.vertices[v], vertex.inverse_w),
            "vertex {} of a line or a point must lie between the near and far planes, and near the "
            "viewport",
            v);
    const float size = mesh.vertices[v].normal[0];
    require(mesh.topology != Topology::points ||
                (size >= 1 && size <= limits::kPointSize && size == std::trunc(size)),
            "the size of point {}, its normal's x, must be a whole number from 1 to {}", v,
            limits::kPointSize);
  }
}

}  // namespace

void check_mesh(const Plan& plan, const Pass& pass, const Draw& draw) {
  const Mesh& mesh = *draw.mesh;
  const bool is_plain = check_vertices_once(draw.mesh);
  require(
      (mesh.topology == Topology::points) == (draw.vertex_program.meaning().style == kPointsStyle),
      "points, and only they, need a vertex program of the style {}", kPointsStyle);
  require(draw.line_width >= 1 && draw.line_width <= limits::kLineWidth,
          "its line width must be from 1 to {}", limits::kLineWidth);
  const Viewport viewport = draw.viewport_in(plan.size_of(pass));
  if (mesh.corner_count() < 3) return check_strokes(draw, viewport);
  if (is_plain && !draw.depth.is_biased()) return;
  std::vector<Facet> facets;
  for (const Corners triangle : mesh.primitives()) {
    facets.clear();
    add_facets(mesh, triangle, viewport, facets);
    for (const Facet& facet : facets) {
      check_facet(mesh, facet);
      if (draw.depth.is_biased())
        check_bias(draw.depth, facet, viewport, plan.format_of(plan.depth_of(pass)));
    }
  }
}

}  // namespace tileproof::validity
