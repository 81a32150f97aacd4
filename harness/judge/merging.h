#pragma once

#include "gpu/merge_feedback.h"
#include "judge/finding.h"
#include "plan/plan.h"

namespace tileproof {

// Whether feedback agrees with itself and with the pass's disallowMerging flags. The specification
// fixes neither the first index nor the first subpass's status, so this asks for neither.
Finding is_consistent(const MergeFeedback& feedback, const Pass& pass);
// A warning with the driver's reason, if a subpass after the first did not merge.
Finding all_merged(const MergeFeedback& feedback, const Pass& pass);

}  // namespace tileproof
