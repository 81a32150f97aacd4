#include "measure/knee.h"

#include <algorithm>

namespace tileproof::measure {
namespace {

// Fewer leave no trend to set a step against.
constexpr size_t kLeastPoints = 4;
// Each step changes a format, and that alone moves the time.
constexpr double kLeastExcess = 1.25;

// The median of the other steps' milliseconds a bit, which one jump cannot drag along.
double slope_without(const std::vector<TimedPoint>& points, const std::vector<double>& medians,
                     size_t left_out) {
  std::vector<double> slopes;
  for (size_t i = 1; i < points.size(); ++i) {
    if (i == left_out) continue;
    slopes.push_back((medians[i] - medians[i - 1]) / (points[i].bits - points[i - 1].bits));
  }
  return std::max(median(slopes), 0.0);
}

}  // namespace

std::optional<Knee> find_knee(const std::vector<TimedPoint>& points) {
  if (points.size() < kLeastPoints) return {};
  std::vector<double> medians(points.size());
  std::ranges::transform(points, medians.begin(), median, &TimedPoint::ms);
  std::optional<Knee> knee;
  double greatest_excess = kLeastExcess;
  for (size_t above = 1; above < points.size(); ++above) {
    const size_t below = above - 1;
    const double trend = 1 + slope_without(points, medians, above) *
                                 (points[above].bits - points[below].bits) / medians[below];
    const Interval ratio = estimate_ratio(points[above].ms, points[below].ms);
    // One quick or slow format makes a step too, but not between all before and all after.
    const double lasting = *std::min_element(medians.begin() + above, medians.end()) /
                           *std::max_element(medians.begin(), medians.begin() + above);
    if (const double excess = std::min(ratio.low, lasting) / trend; excess > greatest_excess) {
      greatest_excess = excess;
      knee = {points[below].bits, points[above].bits, ratio};
    }
  }
  return knee;
}

}  // namespace tileproof::measure
