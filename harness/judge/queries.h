#pragma once

#include "judge/stages.h"

namespace tileproof {

// What a query may give for the samples that were counted.
SampleCount allowed_for(const Query& query, SampleCount counted);
std::string text_of(const SampleCount& range);
std::string_view text_of(QueryRoute route);

// Holds each occlusion query of a plan whose stages have passed to the samples that they counted.
Finding check_queries(const Plan& plan, const Staged& staged);

}  // namespace tileproof
