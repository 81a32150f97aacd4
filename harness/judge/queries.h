#pragma once

#include "judge/stages.h"

namespace tileproof {

// Holds each occlusion query of a plan whose stages have passed to the samples that they counted.
Finding check_queries(const Plan& plan, const Staged& staged);

}  // namespace tileproof
