#pragma once

#include "gpu/merge_feedback.h"
#include "judge/finding.h"
#include "plan/plan.h"
#include "plan/recording.h"

namespace tileproof {

// Whether feedback agrees with itself and with the recording's disallowMerging flags. The
// specification fixes neither the first index nor the first subpass's status, so this asks for
// neither.
Finding is_consistent(const MergeFeedback& feedback, const Pass& pass, const Recording& recording);
// A warning with the driver's reason, if a subpass after the first did not merge.
Finding all_merged(const MergeFeedback& feedback, const Pass& pass);

void add_merge_metrics(const MergeFeedback& feedback, const Pass& pass,
                       std::map<std::string, Metric>& metrics);

}  // namespace tileproof
