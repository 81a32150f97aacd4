#pragma once

#include "plan/checks.h"

// How a plan is judged: in parts, each from what the device held before it, and in stages, each of
// which takes one rendering.
namespace tileproof {

struct Part {
  // Steps [first, end), counted over all passes, which the reference runs sample by sample.
  struct Steps {
    size_t first;
    size_t end;
  };
  // One aspect of a resolve.
  struct Resolving {
    int from;  // Planes.
    int to;
    std::optional<Rect> area;  // The render area; none for vkCmdResolveImage.
    ResolveMode mode;
    std::optional<Region> region;  // Of vkCmdResolveImage.
  };

  std::variant<Steps, Resolving, const Copy*, const Blit*, const Dispatch*> work;
  std::string step;  // The name of its last step, or of its operation.
  size_t first_operation = 0;
  size_t last_operation = 0;
  size_t end_step = 0;       // How many steps have run by its end.
  std::vector<int> planes;   // That it is judged by.
  std::vector<int> sources;  // Others that it reads.
  // For one view index of a multiview pass: the plan in which that pass has no other.
  std::shared_ptr<const Plan> of_one_view;

  const Plan& plan_in(const Plan& whole) const { return of_one_view ? *of_one_view : whole; }
  const Plan& plan_in(Plan&&) const = delete;
};

// No two parts of a stage change one plane, so its last rendering shows what each of them did.
using PartsOfStage = std::vector<Part>;

// The planes that an operation uses and does not store.
std::vector<int> discarded_by(const Plan& plan, size_t operation);

// They point into the plan, none of whose passes may multisample on chip.
std::vector<PartsOfStage> stages_of(const Plan& plan, const std::vector<std::string>& checkpoints);

}  // namespace tileproof
