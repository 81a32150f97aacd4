// The reference's depth range, clamp, bias and bounds.

#include <gtest/gtest.h>

#include "plan/probe.h"
#include "plan/validate.h"
#include "program/library.h"
#include "program/meanings.h"
#include "reference/render.h"

namespace tileproof::reference {
namespace {

constexpr Size kRampSize{16, 16};
constexpr DepthState kAlwaysWritten{Compare::always, true};

// A plane over the whole target, with this depth at its centre and these steps for each pixel.
Shared<Mesh> depth_ramp(float centre, float across = 0, float down = 0) {
  Mesh mesh = FlatMesh(kRampSize).quad(whole(kRampSize), centre).mesh();
  for (auto& [at, normal, material] : mesh.vertices) at[2] += 8 * (at[0] * across + at[1] * down);
  return mesh;
}

// Of each draw only the mesh, the depth state, the viewport and any vertex program count.
Expected after_depth_draws(const std::vector<Draw>& draws, Format format = Format::D32_SFLOAT) {
  Probe probe({.formats = {Format::R8_UNORM}, .depth = format, .size = kRampSize});
  std::vector<Command> commands;
  for (const Draw& each : draws) {
    Draw draw = probe.paint(each.mesh, each.depth);
    draw.viewport = each.viewport;
    if (each.vertex_program.is_built()) draw.vertex_program = each.vertex_program;
    commands.emplace_back(draw);
  }
  probe.add_step(commands);
  validate(probe.plan());
  return render({probe.plan()});
}

// In the first row. The range must hold these, and reach no further than rounding explains.
void expect_depths(const Expected& expected, int x, double least, double most) {
  const double low = expected.images[1].low.values(x)[0];
  const double high = expected.images[1].high.values(x)[0];
  EXPECT_FALSE(expected.alternatives.contains(x));
  EXPECT_TRUE(low <= least && low > least - 3e-4 && high >= most && high < most + 3e-4)
      << low << " to " << high << " is not " << least << " to " << most;
}

void expect_depth(const Expected& expected, int x, double depth) {
  expect_depths(expected, x, depth, depth);
}

TEST(DepthRange, maps_depth_linearly_also_when_it_is_reversed) {
  const auto drawn_in = [](float least, float most) {
    return after_depth_draws({{.mesh = depth_ramp(0.25),
                               .depth = kAlwaysWritten,
                               .viewport = Viewport{whole(kRampSize), false, least, most}}});
  };
  expect_depth(drawn_in(0.5, 0.75), 3, 0.5625);
  expect_depth(drawn_in(1, 0), 3, 0.75);
}

TEST(DepthClamp, keeps_what_would_be_clipped_at_the_ends_of_the_viewports_range) {
  Draw draw{.mesh = depth_ramp(0.5, 0.125),
            .depth = kAlwaysWritten,
            .viewport = Viewport{whole(kRampSize), false, 0.75, 0.25}};
  const Expected clipped = after_depth_draws({draw});
  for (const int x : {1, 14}) expect_depth(clipped, x, 1);
  draw.depth.clamp = true;
  const Expected clamped = after_depth_draws({draw});
  expect_depth(clamped, 1, 0.75);
  expect_depth(clamped, 8, 0.46875);
  expect_depth(clamped, 14, 0.25);
}

// primsrast-depth-bias-computation
TEST(DepthBias, the_slope_is_from_the_gradients_larger_part_to_its_length) {
  constexpr float kUnit = 1.0F / 256;
  Draw draw{.mesh = depth_ramp(0.5, 3 * kUnit, 4 * kUnit), .depth = {Compare::always, true, 2}};
  const double unbiased = 0.5 + (0.5 * 3 - 7.5 * 4) * kUnit;
  expect_depths(after_depth_draws({draw}), 8, unbiased + 8 * kUnit, unbiased + 10 * kUnit);
  draw.viewport = Viewport{whole(kRampSize), false, 0, 0.5};
  expect_depths(after_depth_draws({draw}), 8, unbiased / 2 + 4 * kUnit, unbiased / 2 + 5 * kUnit);
}

TEST(DepthBias, the_constant_counts_in_units_of_the_format) {
  const auto biased = [](float depth, float constant, Format format) {
    return after_depth_draws(
        {{.mesh = depth_ramp(depth), .depth = {Compare::always, true, 0, constant}}}, format);
  };
  expect_depths(biased(0.375, 0x1p10, Format::D16_UNORM), 3, 0.375 + 0x1p-6, 0.375 + 0x1p-5);
  expect_depths(biased(0.375, -0x1p18, Format::D24_UNORM_S8_UINT), 3, 0.375 - 0x1p-5,
                0.375 - 0x1p-6);
  expect_depth(biased(0.375, 0x1p20, Format::D32_SFLOAT), 3, 0.375 + 0x1p-5);
  expect_depth(biased(0.75, 0x1p20, Format::D32_SFLOAT), 3, 0.75 + 0x1p-4);
}

TEST(DepthBias, its_clamp_limits_only_a_bias_of_the_same_sign) {
  const auto clamped = [](float constant, float clamp) {
    return after_depth_draws(
        {{.mesh = depth_ramp(0.75), .depth = {Compare::always, true, 0, constant, clamp}}});
  };
  expect_depth(clamped(0x1p20, 0x1p-6), 3, 0.75 + 0x1p-6);
  expect_depth(clamped(-0x1p20, -0x1p-6), 3, 0.75 - 0x1p-6);
  expect_depth(clamped(-0x1p20, 0x1p-6), 3, 0.75 - 0x1p-4);
}

TEST(DepthBounds, test_the_stored_depth_and_not_the_fragments) {
  DepthState bounded = kAlwaysWritten;
  bounded.bounds = {0.25, 0.5};
  const Expected expected =
      after_depth_draws({{.mesh = depth_ramp(0.5, 0.0625), .depth = kAlwaysWritten},
                         {.mesh = depth_ramp(0.875), .depth = bounded}});
  for (int x = 0; x < kRampSize.width; ++x)
    expect_depth(expected, x, x >= 4 && x < 8 ? 0.875 : (x + 0.5) / 16);
}

TEST(DepthPrePass, a_test_for_equal_depth_is_settled_only_by_an_invariant_position) {
  const auto is_open = [](const Program& program) {
    const Shared<Mesh> mesh = depth_ramp(0.4F, 0.01F);
    return after_depth_draws({{.vertex_program = program, .mesh = mesh, .depth = kOpaque},
                              {.vertex_program = program, .mesh = mesh, .depth = {Compare::equal}}})
        .alternatives.contains(3);
  };
  EXPECT_TRUE(is_open(mesh_program()));
  EXPECT_FALSE(is_open(mesh_program(kInvariantStyle)));
}

}  // namespace
}  // namespace tileproof::reference
