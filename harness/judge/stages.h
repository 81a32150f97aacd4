#pragma once

#include <deque>

#include "judge/finding.h"
#include "judge/similarity.h"
#include "plan/checks.h"
#include "plan/path.h"
#include "plan/recording.h"

namespace tileproof {

class Bench;

// A plan's images as a device made them, and how they compared with the reference.
struct Staged {
  Finding
      finding;  // The first failure, or else the first warning. It ends the judging if it fails.
  std::deque<Capture> stages;  // After each, with everything stored if there are several parts.
  std::vector<std::shared_ptr<const Expected>> expected;  // Of each part that draws.
  std::optional<Capture> as_planned;  // Where the stages showed more than the plan itself keeps.
  std::vector<bool> has_undefined;    // For each plane, at the end.
  // Of the part that left the largest share of its defined samples unchecked.
  size_t samples = 0;
  size_t unchecked = 0;          // With too many legal outcomes.
  size_t undefined = 0;          // In which Vulkan allows anything.
  bool checks_anything = false;  // In any part.

  size_t defined() const { return samples - undefined; }
  const Capture& last() const { return stages.back(); }
  // Of the first and of the last part that draws to a plane.
  const Expected& first_expected(int plane) const;
  Lit lit(int plane) const;
  // By texel, the channels that may hold anything after that last part. Empty if there are none.
  std::vector<uint8_t> undefined_as_drawn(int plane) const;
};

// What judge_in_stages renders: a plan for each stage, and then the plan itself if they store more.
std::vector<Plan> plans_in_stages(const Plan& intended, const Plan& rendered, const Checks& checks);

// Checks each part against the reference's work on what the device held before it. Only a control
// renders something other than the plan that it is judged by.
Staged judge_in_stages(const Plan& intended, const Plan& rendered, const Checks& checks,
                       Bench& bench, Path path, const Recording& recording);

}  // namespace tileproof
