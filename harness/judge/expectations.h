#pragma once

#include "judge/compare.h"
#include "judge/parts.h"
#include "plan/path.h"
#include "reference/contents.h"

namespace tileproof {

// What the reference allows for one part.
struct Expectation {
  std::shared_ptr<const Expected> legal;  // With our own bound, where Vulkan states none.
  // Where a resolve's mode is the driver's choice: the one that an engine counts on.
  std::shared_ptr<const Expected> counted_on;
};

struct Outlook {
  bool is_stored;    // The device stores what the part's last pass would discard.
  bool was_on_chip;  // The plan itself multisamples this part on chip.
  Path path;
  bool is_ideal = false;  // The device holds nothing more precisely than its format does.
};

// `before` has the part's planes and sources, by plane.
Expectation expectation_of(const Plan& whole_plan, const Part& part,
                           std::vector<reference::Contents> before, Outlook outlook);

// A resolve's samples, at the pixels of its target that they go to.
reference::Contents samples_of(const Plan& plan, const Part::Resolving& resolve,
                               const std::vector<reference::Contents>& before);

// What a resolve leaves in its target, given what it makes of the samples.
Expected in_target(Expected resolved, const Plan& plan, const Part::Resolving& resolve,
                   const reference::Contents& source, const reference::Contents& target);

ExpectedImage after_blit(const Plan& plan, const Part& part, const Blit& blit,
                         const std::vector<reference::Contents>& before, bool is_lenient);

std::vector<reference::Contents> sources_of(const Plan& plan, const Part& part,
                                            const std::vector<reference::Contents>& before);
ExpectedImage after_dispatch(const Plan& plan, const Part& part, const Dispatch& dispatch,
                             const std::vector<reference::Contents>& before, bool is_lenient);

Finding compare(const Comparison& comparison, const Expectation& expectation, const Images& actual);

}  // namespace tileproof
