#include <gtest/gtest.h>

#include "base/random.h"
#include "plan/probe.h"
#include "reference/raster.h"
#include "reference/render.h"

namespace tileproof::reference {
namespace {

constexpr Size kTarget{32, 32};

Triangle first_triangle_of(const Mesh& mesh) {
  return {facets_of(mesh, Viewport::over(kTarget))[0], kTarget};
}

// The same sum in the reference's intervals and in a real type.
template <class Number>
Number formula(Number a, Number b, Number c) {
  return (a * b - c) / (a + b + Number(3)) * (c - a);
}

TEST(Real, holds_what_single_precision_computes) {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    std::array<float, 3> x{};
    for (float& each : x) each = static_cast<float>(random.between(-1, 1));
    const auto real = [&](int n) { return Real(x[n], 0, kSingleUlp); };
    const Real bound = formula(real(0), real(1), real(2));
    const float got = formula(x[0], x[1], x[2]);
    ASSERT_GE(got, bound.low);
    ASSERT_LE(got, bound.high);
    ASSERT_LT(bound.high - bound.low, 1e-5);
  }
}

TEST(Real, single_precision_may_flush_and_may_overflow) {
  EXPECT_EQ(squared(Real(1e-20, 0, kSingleUlp)).low, 0);
  EXPECT_FALSE(squared(Real(1e20, 0, kSingleUlp)).is_bounded());
  EXPECT_GT(squared(Real(1e-18, 0, kSingleUlp)).low, 0);
  EXPECT_TRUE(squared(Real(1e18, 0, kSingleUlp)).is_bounded());
}

TEST(Real, half_precision_may_flush_and_may_overflow) {
  const Real small(0x1p-8, 0, kHalfUlp);
  EXPECT_EQ((small * small).low, 0);
  EXPECT_FALSE((1 / (small * small)).is_bounded());
  EXPECT_FALSE((Real(200, 0, kHalfUlp) * 200).is_bounded());
}

TEST(Choices, tries_every_combination_once_and_ties_equal_keys) {
  Choices choices;
  std::vector<int> seen;
  do {
    const bool first = choices.choose(true, 7);
    EXPECT_EQ(choices.choose(false, 7), first);
    seen.push_back(2 * first + choices.choose(false));
  } while (choices.next());
  EXPECT_EQ(seen, (std::vector{2, 3, 0, 1}));
}

TEST(Raster, triangles_that_share_edges_cover_each_sample_once_however_they_snap) {
  const Shared<Mesh> mesh = Probe({.size = kTarget}).shared_edges();
  std::vector<Triangle> triangles;
  for (const Facet& facet : facets_of(*mesh, Viewport::over(kTarget)))
    triangles.emplace_back(facet, kTarget);
  int open_samples = 0;
  for (int pixel = 0; pixel < kTarget.width * kTarget.height; ++pixel) {
    const int row = pixel / kTarget.width;
    const Point sample{pixel % kTarget.width + 0.5, row + 0.5};
    Choices choices;
    std::vector<long> counts;
    do {
      counts.push_back(std::ranges::count_if(
          triangles, [&](const Triangle& each) { return each.covers(sample, choices); }));
    } while (choices.next());
    ASSERT_EQ(counts[0], 1);
    if (counts.size() != 2) continue;
    ASSERT_EQ(counts[1], 1);
    ++open_samples;
  }
  EXPECT_GT(open_samples, 20);
}

TEST(Raster, a_rows_span_holds_every_sample_that_may_be_covered) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    const Shared<Mesh> mesh = Probe({.size = kTarget}).triangle(seed);
    const Triangle triangle = first_triangle_of(*mesh);
    for (int i = 0; i < kTarget.width * kTarget.height * 8; ++i) {
      const int x = i / 8 % kTarget.width;
      const int y = i / 8 / kTarget.width;
      const Point offset = sample_position(8, i % 8);
      const auto [first, end] = triangle.span(y);
      Choices choices;
      do {
        ASSERT_TRUE(!triangle.covers({x + offset.x, y + offset.y}, choices) ||
                    (x >= first && x < end));
      } while (choices.next());
    }
  }
}

TEST(Raster, interpolation_allows_for_any_snapping_of_the_vertices) {
  Random random(4);
  const auto triangle = [](const std::array<Point, 3>& at) {
    Mesh mesh = FlatMesh(kTarget).triangle(at[0], at[1], at[2], 0.5).mesh();
    for (int v = 0; v < 3; ++v) mesh.vertices[v].position[2] = 0.1F + 0.3F * v;
    return mesh;
  };
  const std::array<Point, 3> corners{{{3.3, 2.1}, {27.7, 9.4}, {11.2, 28.6}}};
  const Mesh ideal = triangle(corners);
  const Real allowed = first_triangle_of(ideal).depth({14.5, 12.5});
  for (int i = 0; i < 200; ++i) {
    std::array<Point, 3> moved = corners;
    for (Point& each : moved) {
      each.x += random.between(-kSubpixel, kSubpixel);
      each.y += random.between(-kSubpixel, kSubpixel);
    }
    const Mesh snapped = triangle(moved);
    const double depth = first_triangle_of(snapped).depth({14.5, 12.5}).value;
    ASSERT_GE(depth, allowed.low);
    ASSERT_LE(depth, allowed.high);
  }
  EXPECT_LT(allowed.high - allowed.low, 0.005);
}

TEST(Reference, dont_care_is_undefined_inside_the_render_area_until_it_is_drawn) {
  Probe probe({.formats = {Format::R8_UNORM}, .size = {3, 1}});
  probe.pass().area = {1, 0, 2, 1};
  probe.attachment(0).load = Load::dont_care;
  probe.add_step({probe.paint(probe.quad({2, 0, 1, 1}))});
  const std::vector<TexelState> states = render({probe.plan()}).images[0].states;
  EXPECT_EQ(states[0].undefined & 1, 0);
  EXPECT_EQ(states[1].undefined & 1, 1);
  EXPECT_EQ(states[2].undefined & 1, 0);
}

}  // namespace
}  // namespace tileproof::reference
