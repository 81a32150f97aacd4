#include "measure/statistics.h"

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

namespace tileproof::measure {
namespace {

// Even equal frames differ a little, by where their memory lies.
constexpr double kLeastClearRatio = 1.02;

}  // namespace

double median(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

Interval estimate(std::span<const double> by_round) {
  const auto rounds = static_cast<int>(by_round.size());
  std::array<double, kSittings> medians{};
  for (int sitting = 0; sitting < kSittings; ++sitting) {
    medians[sitting] = median({by_round.begin() + first_round_of(sitting, rounds),
                               by_round.begin() + first_round_of(sitting + 1, rounds)});
  }
  const auto [low, high] = std::ranges::minmax(medians);
  return {median(by_round), low, high};
}

Interval estimate_ratio(std::span<const double> changed, std::span<const double> baseline) {
  std::vector<double> ratios(changed.size());
  std::ranges::transform(changed, baseline, ratios.begin(), std::divides{});
  return estimate(ratios);
}

Verdict verdict_on(const Interval& ratio) {
  if (ratio.low > kLeastClearRatio) return Verdict::slower;
  return ratio.high < 1 / kLeastClearRatio ? Verdict::faster : Verdict::unclear;
}

}  // namespace tileproof::measure
