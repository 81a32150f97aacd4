#pragma once

#include <span>

#include "judge/finding.h"
#include "plan/image.h"

namespace tileproof {

struct AngularError {
  double mean = 0;  // In degrees.
  double worst = 0;
};

// Between directions and their decoded values, one to a pixel. NaN counts as 180 degrees.
AngularError angular_error(std::span<const Vec3> directions, const Image& decoded);

struct OctahedralCodes {
  double step = 0;          // The widest gap between codes, where a coordinate runs from -1 to 1.
  double nearest_mean = 0;  // In degrees, when each value is rounded to its nearest code.
};

// Either neighbouring code is legal, which doubles the worst error; a mean that shows it happening
// is a warning.
Finding is_as_precise(const AngularError& measured, const OctahedralCodes& codes);

}  // namespace tileproof
