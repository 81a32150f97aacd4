#include <gtest/gtest.h>

#include <functional>

#include "base/random.h"
#include "measure/knee.h"
#include "measure/sweeps.h"

namespace tileproof::measure {
namespace {

constexpr int kRounds = 30;
constexpr int kSeeds = 400;
const std::vector<int> kBits{64, 96, 128, 160, 192, 256, 320, 416, 512};

// A busy host: a level for each sitting, jitter, and now and then a sample that is held up.
std::vector<double> noisy(double ms, Random& random) {
  std::vector<double> samples;
  for (int sitting = 0; sitting < kSittings; ++sitting) {
    const double level = ms * random.between(1, 1.1);
    for (int i = 0; i < kRounds / kSittings; ++i) {
      samples.push_back(level * random.between(1, random.below(10) == 0 ? 4 : 1.1));
    }
  }
  return samples;
}

std::optional<Knee> knee_of(const std::function<double(int)>& ms_at, uint32_t seed) {
  Random random(seed);
  std::vector<std::vector<double>> samples;
  std::vector<TimedPoint> points;
  samples.reserve(kBits.size());
  points.reserve(kBits.size());
  for (const int bits : kBits) {
    points.push_back({bits, samples.emplace_back(noisy(ms_at(bits), random))});
  }
  return find_knee(points);
}

TEST(Statistics, Median) {
  EXPECT_EQ(median(std::vector<double>{3, 1, 2}), 2);
  EXPECT_EQ(median(std::vector<double>{4, 1, 2, 9}), 3);
}

TEST(Statistics, TheIntervalHoldsTheTrueMedianAsOftenAsItSays) {
  int held = 0;
  for (uint32_t seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    std::vector<double> samples;
    for (int sitting = 0; sitting < kSittings; ++sitting) {
      const double level = random.between(-1, 1);
      for (int i = 0; i < 5; ++i) samples.push_back(10 + level + random.between(-0.1, 0.1));
    }
    const Interval interval = estimate(samples);
    held += interval.low <= 10 && 10 <= interval.high;
  }
  EXPECT_GE(held, kConfidence * 2000);
  EXPECT_LT(held, 2000);
}

TEST(Statistics, EqualFramesGetNoVerdictAndASlowOneDoes) {
  int verdicts = 0;
  int caught = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const std::vector<double> baseline = noisy(1, random);
    const std::vector<double> slow = noisy(1.3, random);
    verdicts += verdict_on(estimate_ratio(noisy(1, random), baseline)) != Verdict::unclear;
    caught += verdict_on(estimate_ratio(slow, baseline)) == Verdict::slower &&
              verdict_on(estimate_ratio(baseline, slow)) == Verdict::faster;
  }
  EXPECT_LE(verdicts, kSeeds / 50);
  EXPECT_GE(caught, kSeeds * 9 / 10);
}

TEST(Knee, NoneWithoutALastingJump) {
  const std::vector<std::function<double(int)>> shapes{
      [](int) { return 1.0; }, [](int bits) { return bits / 64.0; },
      [](int bits) { return bits == 192 ? 3.0 : 1.0; },
      [](int bits) { return bits == 192 ? 0.3 : 1.0; }};
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    for (const auto& shape : shapes) EXPECT_FALSE(knee_of(shape, seed)) << seed;
  }
}

TEST(Knee, FoundAtItsPlaceOnATrend) {
  int found = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    const auto knee =
        knee_of([](int bits) { return (1 + bits / 256.0) * (bits > 256 ? 2 : 1); }, seed);
    if (!knee) continue;
    ++found;
    EXPECT_EQ(knee->below_bits, 256);
    EXPECT_EQ(knee->above_bits, 320);
  }
  EXPECT_GE(found, kSeeds * 9 / 10);
}

TEST(Knee, NeedsAJumpInEverySitting) {
  const std::vector<double> low(kRounds, 1);
  std::vector<double> high(kRounds, 3);
  const std::vector<TimedPoint> points{{64, low}, {128, low}, {192, high}, {256, high}};
  EXPECT_TRUE(find_knee(points));
  EXPECT_FALSE(find_knee({points.begin(), points.begin() + 3}));
  std::fill_n(high.begin(), kRounds / kSittings, 1);
  EXPECT_FALSE(find_knee(points));
}

TEST(MergeBudget, ARefusalBelowAMergeIsNoLimit) {
  const auto point = [](int bits, uint32_t status) {
    return SweepPoint{.bits = bits, .merge = MergeFeedback::Subpass{status}};
  };
  const std::vector points{point(64, kMerged),  point(200, 9), point(96, 8),
                           point(128, kMerged), point(136, 9), SweepPoint{.bits = 130}};
  EXPECT_EQ(most_merged_bits(points), 128);
  EXPECT_EQ(merge_limit_of(points)->bits, 136);
  EXPECT_EQ(most_merged_bits({point(64, 9)}), 0);
  EXPECT_FALSE(merge_limit_of({point(64, kMerged)}));
  EXPECT_FALSE(most_merged_bits({SweepPoint{.bits = 64}}));
}

TEST(MergeBudget, TheFineSweepMissesNoByteUpTo512Bits) {
  const std::vector<Plan> plans = fine_sweep({64, 64});
  for (int bits = 16; bits <= 512; bits += 8) {
    const SweepPoint point = point_of(plans.at(bits / 8 - 2));
    EXPECT_EQ(point.bits, bits);
    EXPECT_GE(point.attachments, 2);
  }
}

}  // namespace
}  // namespace tileproof::measure
