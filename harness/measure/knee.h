#pragma once

#include <optional>
#include <vector>

#include "measure/statistics.h"

namespace tileproof::measure {

struct TimedPoint {
  int bits = 0;
  std::span<const double> ms;  // By round.
};

struct Knee {
  int below_bits = 0;
  int above_bits = 0;
  Interval ratio;
};

// The step of a sweep at which time jumps well past its trend, in every sitting, and stays up.
// The points rise in bits and took turns.
std::optional<Knee> find_knee(const std::vector<TimedPoint>& points);

}  // namespace tileproof::measure
