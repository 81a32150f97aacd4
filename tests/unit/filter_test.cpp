// The bounds on sampling hold what the specification's equations give, and not much more.

#include "reference/filter.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "plan/probe.h"
#include "plan/validate.h"
#include "reference/render.h"

namespace tileproof::reference {
namespace {

constexpr int kCodesPerLevel = 40;

bool is_in_range(double value, const Real& range) {
  return value >= range.low && value <= range.high;
}

// Each image holds its own number times kCodesPerLevel.
std::vector<Contents> numbered_images(int count, int side, bool halve) {
  std::vector<Contents> images;
  for (int i = 0; i < count; ++i) {
    const int own = halve ? side >> i : side;
    images.push_back({Image(Format::R8G8B8A8_UNORM, {own, own})});
    images.back().codes.fill({static_cast<uint32_t>(i * kCodesPerLevel)});
  }
  return images;
}

double red_of_number(double number) { return number * kCodesPerLevel / 255; }

// textures-texel-linear-filtering
double filtered_red(const Image& image, double x, double y, bool repeats) {
  const auto wrapped = [&](double at) {
    return repeats ? static_cast<int>(at + 64) % 8 : std::clamp(static_cast<int>(at), 0, 7);
  };
  double sum = 0;
  for (const double row : {std::floor(y - 0.5), std::floor(y + 0.5)}) {
    for (const double column : {std::floor(x - 0.5), std::floor(x + 0.5)}) {
      sum += (1 - std::abs(x - 0.5 - column)) * (1 - std::abs(y - 0.5 - row)) *
             image.values(image.index(wrapped(column), wrapped(row)))[0];
    }
  }
  return sum;
}

TEST(Sampling, a_linear_filter_may_snap_its_coordinates_but_not_be_half_a_texel_off) {
  Random random(8);
  Image image(Format::R8G8B8A8_UNORM, {8, 8});
  for (uint8_t& byte : image.bytes) byte = random.below(256);
  const auto snapped = [&](double at) { return (std::floor(at * 16) + random.below(2)) / 16; };
  int shifts_seen = 0;
  int wrong_edges_seen = 0;
  for (int round = 0; round < 400; ++round) {
    const double x = random.between(-3, 11);
    const double y = random.between(0, 8);
    const bool repeats = round % 2 == 1;
    const Real red = sample(image, x, y, {Filter::linear, repeats})[0];
    ASSERT_TRUE(is_in_range(filtered_red(image, x, y, repeats), red)) << round;
    ASSERT_TRUE(is_in_range(filtered_red(image, snapped(x), snapped(y), repeats), red)) << round;
    shifts_seen += !is_in_range(filtered_red(image, x + 0.5, y + 0.5, repeats), red);
    wrong_edges_seen += !is_in_range(filtered_red(image, x, y, !repeats), red);
  }
  EXPECT_GT(shifts_seen, 300);
  EXPECT_GT(wrong_edges_seen, 120);
}

TEST(Sampling, the_nearest_texel_is_open_only_beside_its_border) {
  Image image(Format::R8_UNORM, {2, 1});
  image.bytes = {0, 255};
  EXPECT_LT(sample(image, 0.9, 0.5, {})[0].high, 0.01);
  EXPECT_GT(sample(image, 1.1, 0.5, {})[0].low, 0.99);
  const Real open = sample(image, 0.97, 0.5, {})[0];
  EXPECT_TRUE(is_in_range(0, open) && is_in_range(1, open));
}

TEST(Sampling, the_level_is_the_nearest_or_a_mix_of_two_and_one_that_exists) {
  const std::vector<Contents> levels = numbered_images(5, 16, true);
  for (const double lod : {-3.0, 0.0, 0.3, 1.25, 1.7, 3.0, 3.8, 9.0}) {
    for (const Filter between : every<Filter>()) {
      const Real red = sample_levels(levels, 0.3, 0.6, lod, between, {})[0];
      const double level = std::clamp(between == Filter::linear ? lod : std::round(lod), 0.0, 4.0);
      EXPECT_TRUE(is_in_range(red_of_number(level), red)) << lod;
      EXPECT_GT(red.low, red_of_number(level - 0.125)) << lod;
      EXPECT_LT(red.high, red_of_number(level + 0.125)) << lod;
    }
  }
  const Real tie = sample_levels(levels, 0.3, 0.6, 1.5, Filter::nearest, {})[0];
  EXPECT_TRUE(is_in_range(red_of_number(1), tie) && is_in_range(red_of_number(2), tie));
}

// The levels that a pixel may show if it spans so many texels along each axis.
Real levels_for_span(Point texels, float bias) {
  Probe probe({.formats = {Format::R8G8B8A8_UNORM}, .size = {8, 8}});
  const int view = probe.add_image({.name = "levels", .size = {32, 32}, .levels = 6});
  probe.add_step({Probe::textured(
      FlatMesh(probe.size()).textured_quad({0, 0, 8, 8}, 0.5, {}, {texels.x / 4, texels.y / 4}),
      {view, Filter::nearest, TextureKind::mipmapped, Filter::linear, true}, bias)});
  Request request{.plan = probe.plan(), .start = numbered_images(6, 32, true)};
  request.start.insert(request.start.begin(), Contents{});
  validate(request.plan);
  const TexelRange texel = render(request).images[0].range(13);
  return Real::between(0, 1.0 * texel.low[0] / kCodesPerLevel, 1.0 * texel.high[0] / kCodesPerLevel,
                       0);
}

// A scale factor is from the larger derivative to the root of 2 times that (textures-scale-factor).
TEST(Sampling, derivatives_and_a_bias_give_the_level_to_within_a_half) {
  for (const auto& [texels, bias, level] :
       {std::tuple{Point{4, 4}, 0.0F, 2.0}, {Point{1, 8}, 0.0F, 3.0}, {Point{8, 1}, -2.0F, 1.0}}) {
    const Real levels = levels_for_span(texels, bias);
    EXPECT_TRUE(is_in_range(level, levels) && is_in_range(level + 0.5, levels)) << level;
    EXPECT_GT(levels.low, level - 0.2);
    EXPECT_LT(levels.high, level + 0.7);
  }
}

// The table in textures-cube-map-face-selection.
TEST(Sampling, a_direction_picks_a_cubes_face_and_the_place_on_it) {
  std::vector<Contents> faces = numbered_images(6, 2, false);
  for (Contents& face : faces) face.codes.bytes[4 + 1] = 255;  // Green at the top right.
  const Real3 top_right[]{{2, 1, -1}, {-2, 1, 1}, {1, 2, -1}, {1, -2, 1}, {1, 1, 2}, {-1, 1, -2}};
  for (int face = 0; face < 6; ++face) {
    const Real4 texel = sample_cube(faces, top_right[face]);
    EXPECT_NEAR(texel[0].low, red_of_number(face), 0.01);
    EXPECT_NEAR(texel[0].high, red_of_number(face), 0.01);
    EXPECT_GT(texel[1].low, 0.99) << face;
  }
  const Real edge = sample_cube(faces, {2, 1, 2})[0];
  EXPECT_TRUE(is_in_range(red_of_number(0), edge) && is_in_range(red_of_number(4), edge));
}

// The left half is at 0.25, and the right at 0.75.
Real compared_at(double x, Compare test, double incoming, Filter filter) {
  Image depths(Format::D16_UNORM, {4, 1});
  for (size_t i = 0; i < 4; ++i) depths.set_values(i, {i < 2 ? 0.25 : 0.75});
  return sample_comparing(depths, x, 0.5, test, incoming, {filter});
}

TEST(Sampling, a_comparison_has_the_shaders_value_on_its_left) {
  for (const Filter filter : every<Filter>()) {
    for (const auto& [test, passes_on_the_right] : {std::pair{Compare::less, true},
                                                    {Compare::less_or_equal, true},
                                                    {Compare::greater, false},
                                                    {Compare::greater_or_equal, false}}) {
      for (const double x : {1.0, 3.0}) {
        const bool passes = (x > 2) == passes_on_the_right;
        const Real lit = compared_at(x, test, 0.5, filter);
        EXPECT_TRUE(is_in_range(passes, lit) && lit.high - lit.low < 0.001) << name_of(test) << x;
      }
    }
  }
}

TEST(Sampling, a_comparison_is_open_where_its_texels_disagree_or_tie) {
  for (const Real& lit : {compared_at(1.7, Compare::less, 0.5, Filter::linear),
                          compared_at(1.0, Compare::less, 0.25, Filter::nearest),
                          compared_at(NAN, Compare::less, 0.5, Filter::nearest)}) {
    EXPECT_EQ(lit.low, 0);
    EXPECT_EQ(lit.high, 1);
  }
  EXPECT_EQ(compared_at(1.7, Compare::less, 0.5, Filter::nearest).high, 0);
}

}  // namespace
}  // namespace tileproof::reference
