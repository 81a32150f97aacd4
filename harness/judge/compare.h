#pragma once

#include <functional>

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
  bool allows_nan_where_unbounded = false;
};

// Every lane of every sample against what the reference allows. Null images are left out.
Finding compare(const Comparison& comparison, const Expected& expected, const Images& actual);

// Further outcomes for a sample. With none, there are too many and any value will do.
using OtherOutcomes = std::function<std::vector<Expected::Outcome>(size_t texel)>;

// Whether no value is wrong, or each wrong sample fits one of its other outcomes. It gathers no
// evidence, and ends at the first that does not.
bool fits(const Comparison& comparison, const Expected& expected, const Images& actual,
          const OtherOutcomes& others = {});

}  // namespace tileproof
