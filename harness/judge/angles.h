#pragma once

#include <span>

#include "judge/finding.h"
#include "plan/claims.h"

namespace tileproof {

struct AngularError {
  double mean = 0;  // In degrees.
  double worst = 0;
};

// Between directions and their decoded values, one to a pixel. NaN counts as 180 degrees.
AngularError angular_error(std::span<const Vec3> directions, const Image& decoded);

// Either neighbouring code is legal, which doubles the worst error; a mean that shows it happening
// is a warning.
Finding is_as_precise(const AngularError& measured, const OctahedralCodes& codes);

}  // namespace tileproof
