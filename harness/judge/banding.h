#pragma once

#include "judge/stages.h"
#include "plan/frame.h"

namespace tileproof {

// A banding score is the worst difference from the unquantised golden, in display levels. One of
// no more than this counts as smooth: a level for rounding, and one that nobody sees.
inline constexpr double kSmoothLevels = 2;

// The score of each square panel.
std::vector<double> banding_scores(const Picture& golden, const Picture& picture);

// What the worst legal encoder of a normal field would score: the light of a frame's last step for
// each combination of the field's lowest and highest legal codes, with all else as the device held.
std::vector<double> banding_limits(const Frame& frame, const Staged& staged,
                                   const BandsWithin& claim);

// Each score against its limit, which is what the worst legal encoder of that width scores.
Finding bands_within(const std::vector<double>& roughness, const std::vector<double>& scores,
                     const std::vector<double>& limits);

}  // namespace tileproof
