#include "cases/generator.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/bytes.h"
#include "plan/validate.h"
#include "reference/render.h"

namespace tileproof::generator {
namespace {

void add_pairs(uint32_t seed, std::set<std::array<int, 4>>& pairs) {
  const Options options = options_of(seed);
  for (int a = 0; a < kOptionCount; ++a) {
    for (int b = 0; b < a; ++b) pairs.insert({a, options[a], b, options[b]});
  }
}

TEST(Generator, the_listed_seeds_hold_every_pair_that_any_seed_does) {
  std::set<std::array<int, 4>> possible;
  std::set<std::array<int, 4>> covered;
  for (uint32_t seed = 0; seed < 3000; ++seed) add_pairs(seed, possible);
  for (const uint32_t seed : covering_seeds()) add_pairs(seed, covered);
  EXPECT_EQ(covered, possible);
  EXPECT_EQ(covered.size(), 872U);
}

TEST(Generator, a_seed_keeps_its_frame) {
  EXPECT_EQ(options_of(444), (Options{3, 1, 3, 1, 1, 1, 3, 2, 2, 0, 0, 0, 1}));
  uint64_t all = 0;
  for (const uint32_t seed : covering_seeds()) {
    const Plan plan = frame_of(options_of(seed), Format::D24_UNORM_S8_UINT).plan;
    all = digest(reference::render({plan}).images[0].ideal.bytes, all);
  }
  EXPECT_EQ(all, 2795207584568988463U) << "a released seed now names another frame";
}

TEST(Generator, any_seed_gives_a_frame_with_one_right_answer) {
  for (uint32_t seed = 0; seed < 100; ++seed) {
    const Frame frame = frame_of(options_of(seed), Format::D32_SFLOAT_S8_UINT);
    const Plan& plan = frame.plan;
    ASSERT_NO_THROW(validate(frame)) << seed;
    const Expected expected = reference::render({plan});
    ASSERT_LT(expected.unchecked, expected.images[0].states.size() / 50) << seed;
    ASSERT_TRUE(std::ranges::none_of(expected.images[0].states, [&](const TexelState& state) {
      return state.undefined & all_ones(info(plan.images[0].format).channel_count);
    })) << seed;
  }
}

}  // namespace
}  // namespace tileproof::generator
