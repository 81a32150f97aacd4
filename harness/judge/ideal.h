#pragma once

#include "judge/judge.h"

namespace tileproof {

// What a device that rounds every value to its nearest code makes of a plan.
Capture ideal_capture(const Plan& given);

// Throws InvalidPlan if a generated program may do what Vulkan leaves undefined, such as never
// ending, on that device. No real one could be blamed for anything after that.
void require_defined_behaviour(const Plan& plan);

// Such a device. It throws InvalidPlan for what only a driver can answer.
class IdealBench : public Bench {
 public:
  void require_support(const Plan& /*plan*/, Path /*path*/,
                       const Recording& /*recording*/) override {}
  Capture render(const Plan& plan, Path path, const Recording& recording) override;
  MergeFeedback merge_feedback(const Plan& plan, Path path, const Recording& recording) override;
};

}  // namespace tileproof
