#pragma once

#include "judge/finding.h"
#include "judge/lanes.h"
#include "reference/expected.h"

namespace tileproof {

struct Comparison {
  std::vector<Lane> lanes;
  std::string step;
  Moment moment = Moment::after_step;
  Circumstance circumstance = Circumstance::stored;
  // Whether a UNORM attachment stood between the shader and the images, and so may have moved a
  // packed byte to the next code.
  bool allows_rounding = true;
  int light = kUnused;  // The image that holds light.
};

// Every lane of every sample against what the reference allows. Null images are left out.
Finding compare(const Comparison& comparison, const Expected& expected, const Images& actual);

}  // namespace tileproof
