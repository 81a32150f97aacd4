#pragma once

#include "judge/finding.h"

namespace tileproof {

// A banding score is the worst difference from the unquantised golden, in display levels. One of
// no more than this counts as smooth: a level for rounding, and one that nobody sees.
inline constexpr double kSmoothLevels = 2;

// Each score against its limit, which is what the worst legal encoder of that width scores.
Finding bands_within(const std::vector<double>& roughness, const std::vector<double>& scores,
                     const std::vector<double>& limits);

}  // namespace tileproof
