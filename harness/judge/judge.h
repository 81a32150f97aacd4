#pragma once

#include <functional>
#include <memory>

#include "judge/finding.h"
#include "judge/similarity.h"
#include "plan/plan.h"

namespace tileproof {

// A plan's images as a device made them, and what the checks said.
struct Judged {
  Plan plan;
  Finding finding;  // The first failure, or else the first warning.
  // With everything stored, after each checkpoint and after the last step.
  std::vector<std::pair<Stage, Capture>> stages;
  std::shared_ptr<const Expected> first_expected;  // Of the first of those.
  std::shared_ptr<const Expected> expected;        // Of the last.
  // Of the plan itself, where it has transient or discarded attachments.
  std::optional<Capture> as_planned;
  size_t unchecked = 0;  // The most samples that any stage left unchecked.

  const Capture& last() const { return stages.back().second; }
  const Capture& after(Stage stage) const;
  Lit lit() const { return {last().images[0], expected->images[0]}; }
};

using Render = std::function<Capture(const Plan&)>;

// Checks in stages: each against the reference's work on what the device held before it. Only a
// control renders something other than the plan that it is judged by.
Judged judge(const Plan& intended, const Plan& rendered, const Render& render);

}  // namespace tileproof
