#include "judge/ideal.h"

#include "judge/expectations.h"
#include "judge/twins.h"
#include "plan/link.h"
#include "plan/validate.h"
#include "reference/strictness.h"

namespace tileproof {

Capture ideal_capture(const Plan& given) {
  const Plan plan = with_samples_in_memory(given);
  std::vector<reference::Contents> held(plan.planes().size());
  std::vector<uint64_t> counts(plan.queries.size());
  // A generated program may branch on what it reads, so it must read codes and not ranges.
  const std::vector<std::string> checkpoints =
      has_generated_programs(plan) ? plan.step_names() : std::vector<std::string>();
  for (const PartsOfStage& stage : stages_of(plan, checkpoints)) {
    for (const Part& part : stage) {
      const Expectation expectation =
          expectation_of(plan, part, held, {.is_stored = true, .is_ideal = !checkpoints.empty()});
      for (size_t i = 0; i < part.planes.size(); ++i) {
        held[part.planes[i]].codes = expectation.legal->images[i].ideal;
      }
      for (size_t query = 0; query < expectation.legal->counts.size(); ++query)
        counts[query] += expectation.legal->counts[query].ideal;
    }
  }
  Capture capture;
  for (const uint64_t count : counts) capture.queries.push_back({count, count, count});
  for (const Plane& plane : given.planes()) {
    const int index = plane.buffer == kUnused ? static_cast<int>(capture.planes.size())
                                              : plan.plane_of_buffer(plane.buffer);
    const bool is_kept =
        plane.buffer == kUnused ? !given.images[plane.image].transient : !held[index].codes.empty();
    capture.planes.push_back(is_kept ? with_codes(held[index], plan, index).codes : Image());
  }
  return capture;
}

void require_defined_behaviour(const Plan& plan) {
  if (!has_generated_programs(plan)) return;
  const reference::Strictness strictness;
  ideal_capture(plan);
}

Capture IdealBench::render(const Plan& plan, Path /*path*/, const Recording& /*recording*/) {
  validate(plan);
  return ideal_capture(plan);
}

MergeFeedback IdealBench::merge_feedback(const Plan& /*plan*/, Path /*path*/,
                                         const Recording& /*recording*/) {
  throw InvalidPlan("the reference has no merge feedback");
}

}  // namespace tileproof
