#pragma once

#include "judge/compare.h"
#include "judge/pictures.h"

namespace tileproof {

// Adds a failure's pictures, and the values around its first wrong sample.
void add_evidence(const Comparison& comparison, const Expected& expected, const Images& actual,
                  const Lane& wrong, size_t first_texel, const std::vector<Mark>& marks,
                  Finding& finding);

}  // namespace tileproof
