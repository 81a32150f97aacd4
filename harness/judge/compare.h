#pragma once

#include <span>

#include "judge/finding.h"
#include "judge/lanes.h"
#include "reference/expected.h"

namespace tileproof {

struct Comparison {
  std::vector<Lane> lanes;
  std::string where;  // Such as "in the decal stage".
  // Whether a UNORM attachment stood between the shader and the images, and so may have moved a
  // packed byte to the next code.
  bool allows_rounding = true;
  bool first_image_is_light = false;
};

// Every lane of every sample against what the reference allows. Empty images are left out.
Finding compare(const Comparison& comparison, const Expected& expected,
                std::span<const Image> actual);

}  // namespace tileproof
