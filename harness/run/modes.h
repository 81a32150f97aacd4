#pragma once

#include "run/results.h"

// A case's one result, from its results in each mode of rendering.
namespace tileproof {

// Marks what a case's attempts in one mode came to.
void name_the_mode(CaseRecord& record, Mode mode);

// Whether a failure in a later mode would leave this record's pictures and frame in place.
bool keeps_its_evidence(const CaseRecord& earlier);

// The graver of the two, with the status, time and failure of both. The other's files are removed.
CaseRecord joined_modes(const CaseRecord& earlier, const CaseRecord& later,
                        const std::string& folder);

}  // namespace tileproof
