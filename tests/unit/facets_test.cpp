// From a mesh's vertices to triangles in the framebuffer: topologies, clipping and viewports.

#include "plan/facets.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "coverage.h"
#include "plan/probe.h"
#include "plan/validate.h"
#include "reference/render.h"

namespace tileproof::reference {
namespace {

constexpr Size kClippedSize{32, 32};

std::vector<Corners> assembled(Topology topology, size_t count,
                               std::vector<uint32_t> restarts = {}) {
  return Mesh{
      .vertices = std::vector<Vertex>(count), .topology = topology, .restarts = std::move(restarts)}
      .primitives();
}

// The equations of drawing-primitive-topologies.
TEST(Topology, gives_the_vertices_of_each_primitive_with_the_provoking_one_first) {
  using enum Topology;
  using All = std::vector<Corners>;
  EXPECT_EQ(assembled(triangles, 6), (All{{0, 1, 2}, {3, 4, 5}}));
  EXPECT_EQ(assembled(triangle_strip, 5), (All{{0, 1, 2}, {1, 3, 2}, {2, 3, 4}}));
  EXPECT_EQ(assembled(triangle_fan, 5), (All{{1, 2, 0}, {2, 3, 0}, {3, 4, 0}}));
  EXPECT_EQ(assembled(lines, 4), (All{{0, 1, 1}, {2, 3, 3}}));
  EXPECT_EQ(assembled(line_strip, 3), (All{{0, 1, 1}, {1, 2, 2}}));
  EXPECT_EQ(assembled(points, 2), (All{{0, 0, 0}, {1, 1, 1}}));
}

TEST(Topology, a_restart_begins_the_winding_and_the_hub_again_and_drops_what_is_unfinished) {
  using enum Topology;
  using All = std::vector<Corners>;
  EXPECT_EQ(assembled(triangle_strip, 9, {3, 5}), (All{{0, 1, 2}, {5, 6, 7}, {6, 8, 7}}));
  EXPECT_EQ(assembled(triangle_fan, 7, {0, 3, 3}), (All{{1, 2, 0}, {4, 5, 3}, {5, 6, 3}}));
  EXPECT_EQ(assembled(line_strip, 5, {2, 4}), (All{{0, 1, 1}, {2, 3, 3}}));
}

TEST(Facets, overlap_only_where_triangles_share_more_than_an_edge) {
  const Probe probe({});
  const Viewport viewport = Viewport::over(probe.size());
  EXPECT_FALSE(overlaps_itself(*probe.shared_edges(), viewport));
  Mesh pile = *probe.triangle(0);
  const Shared<Mesh> second = probe.triangle(1);
  pile.vertices.insert(pile.vertices.end(), second->vertices.begin(), second->vertices.end());
  EXPECT_TRUE(overlaps_itself(pile, viewport));
}

// The depth at which the ray through a place in the view meets a mesh's triangle. It works in
// homogeneous coordinates, and so needs no clipping.
std::optional<double> depth_along_ray(const Mesh& mesh, double across, double down) {
  Vec3 weights{};
  double w = 0;
  double z = 0;
  for (int i = 0; i < 3; ++i) {
    const Vec4 p = mesh.clip_position((i + 1) % 3);
    const Vec4 q = mesh.clip_position((i + 2) % 3);
    weights[i] = (p[0] - across * p[3]) * (q[1] - down * q[3]) -
                 (p[1] - down * p[3]) * (q[0] - across * q[3]);
    w += weights[i] * mesh.clip_position(i)[3];
    z += weights[i] * mesh.clip_position(i)[2];
  }
  if (std::ranges::any_of(weights, [&](double each) { return each * w < 0; })) return std::nullopt;
  return z / w;
}

TEST(Clipping, agrees_with_rays_on_all_planes_and_behind_the_eye) {
  Random random(7);
  int covered = 0;
  int beyond_near = 0;
  int beyond_far = 0;
  int open = 0;
  int cut = 0;
  for (int round = 0; round < 60; ++round) {
    Mesh mesh{.transform = Camera{kClippedSize, 2.0 / 32, 1, 3}.projection()};
    const auto any = [&](double low, double high) {
      return static_cast<float>(random.between(low, high));
    };
    for (int v = 0; v < 3; ++v) mesh.vertices.push_back({{any(-5, 5), any(-5, 5), any(-6, 2)}});
    const Viewport viewport{{5, 3, 24, 16}, round % 2 == 1};
    const bool clamps = round % 5 == 0;
    const Coverage coverage({.mesh = mesh, .depth = {.clamp = clamps}, .viewport = viewport},
                            kClippedSize);
    cut += std::ranges::any_of(facets_of(mesh, viewport), &Facet::is_piece);
    for (int pixel = 0; pixel < 24 * 16; ++pixel) {
      const int x = 5 + pixel % 24;
      const int y = 3 + pixel / 24;
      const std::optional<double> depth =
          depth_along_ray(mesh, (x + 0.5 - 17) / 12, (y + 0.5 - 11) / (viewport.flipped ? -8 : 8));
      const bool is_seen = depth && (clamps || (*depth >= 0 && *depth <= 1));
      ASSERT_TRUE(coverage.allows(x, y, is_seen)) << round << " at " << x << ", " << y;
      open += coverage.allows(x, y, !is_seen);
      beyond_near += depth && *depth < 0;
      beyond_far += depth && *depth > 1;
      if (!is_seen) continue;
      ++covered;
      Choices likeliest;
      const Primitive* primitive = coverage.covering(x, y, likeliest);
      ASSERT_NE(primitive, nullptr);
      ASSERT_NEAR(primitive->depth({x + 0.5, y + 0.5}).value, *depth, 1e-6);
    }
  }
  EXPECT_GT(std::min({covered, beyond_near, beyond_far}), 200);
  EXPECT_GT(cut, 10);
  EXPECT_LT(open, covered / 10);
}

TEST(Clipping, keeps_what_lies_exactly_on_the_near_or_far_plane_and_nothing_beyond) {
  for (const auto& [depth, is_kept] :
       {std::pair{0.0, true}, {1.0, true}, {-0.001, false}, {1.001, false}}) {
    const Coverage coverage({.mesh = FlatMesh(kClippedSize).quad(whole(kClippedSize), depth)},
                            kClippedSize);
    EXPECT_FALSE(coverage.allows(3, 9, !is_kept)) << depth;
  }
}

TEST(Clipping, a_sky_whose_z_is_its_w_is_kept) {
  Mesh sky{.transform = Camera{kClippedSize, 2.0 / 32}.projection()};
  for (int column = 0; column < 4; ++column)
    sky.transform[4 * column + 2] = sky.transform[4 * column + 3];
  add_panel(sky, {0, 0, -3}, {9, 0, 1}, {0, 9, 0}, 0);
  EXPECT_FALSE(Coverage({.mesh = sky}, kClippedSize).allows(3, 9, false));
}

TEST(Viewport, a_flip_turns_front_faces_into_back_ones) {
  const Shared<Mesh> anticlockwise =
      FlatMesh(kClippedSize).triangle({0, 0}, {0, 32}, {32, 16}, 0.5);
  for (const bool flipped : {false, true}) {
    for (const bool clockwise : {false, true}) {
      const Draw draw{.mesh = anticlockwise,
                      .cull = Cull::back,
                      .clockwise = clockwise,
                      .viewport = Viewport{whole(kClippedSize), flipped}};
      EXPECT_EQ(Coverage(draw, kClippedSize).allows(8, 16, true), flipped == clockwise);
    }
  }
}

TEST(Viewport, with_the_scissor_bounds_a_triangle_that_reaches_beyond_both) {
  Probe probe({.formats = {Format::R8_UNORM}, .size = kClippedSize});
  Draw draw = probe.paint(FlatMesh(kClippedSize).triangle({-40, -40}, {200, -40}, {-40, 200}, 0.5));
  draw.viewport = Viewport{{-4, 6, 20, 12}};
  draw.scissor = Rect{2, 0, 30, 15};
  probe.add_step({draw});
  validate(probe.plan());
  const Expected expected = render({probe.plan()});
  EXPECT_TRUE(expected.alternatives.empty());
  for (int pixel = 0; pixel < 32 * 32; ++pixel) {
    ASSERT_EQ(expected.images[0].states[pixel].origin == Origin::drawn,
              Rect(2, 6, 14, 9).contains(pixel % 32, pixel / 32))
        << pixel;
  }
}

}  // namespace
}  // namespace tileproof::reference
