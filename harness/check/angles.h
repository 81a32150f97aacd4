#pragma once

#include <span>

#include "check/finding.h"
#include "model/image.h"

namespace tileproof {

struct AngularError {
  double mean = 0;  // In degrees.
  double worst = 0;
};

// Between directions and their decoded values, one to a pixel. NaN counts as 180 degrees.
AngularError angular_error(std::span<const Vec3> directions, const Image& decoded);

// Against what rounding to the nearest code gives. Either neighbouring code is legal, which can
// double the worst error; a mean that shows it happening is a warning.
Finding is_as_precise(const AngularError& measured, const AngularError& nearest);

}  // namespace tileproof
