#include "judge/rehearsal.h"

#include "base/visit.h"
#include "judge/twins.h"
#include "plan/repetition.h"
#include "plan/transient_twin.h"

namespace tileproof {

void rehearse(const Frame& frame, Bench& bench) {
  require_support(frame, bench);
  const auto render = [&](const Plan& plan, Path path, const Recording& recording) {
    bench.render_in_strips(repeated(plan), path, recording, {});
  };
  const auto in_stages = [&](const Plan& rendered, Path path, const Recording& recording) {
    for (const Plan& plan : plans_in_stages(frame.plan, rendered, frame.checks))
      render(plan, path, recording);
  };
  const auto stored = [&](const Plan& plan) {
    render(with_everything_stored(with_samples_in_memory(plan)), frame.path, frame.recording);
  };

  if (frame.checks.against_reference) in_stages(frame.plan, frame.path, frame.recording);
  for (const Check& check : frame.checks.claims) {
    match(
        check.claim,
        [&](const SamePicture& claim) {
          const Path path = claim.path.value_or(frame.path);
          const Recording recording = claim.recording.value_or(frame.recording);
          if (path != frame.path || recording != frame.recording)
            in_stages(frame.plan, path, recording);
        },
        [&](const JudgedAlike& claim) { in_stages(claim.plan, frame.path, frame.recording); },
        [&](const ShowsHighlight&) { stored(frame.plan); },
        [&](const MergesAsTold&) {
          bench.merge_feedback(repeated(frame.plan), frame.path, frame.recording);
        },
        [&](const KeepsBitsOnChip& claim) {
          for (const TransientTwin& twin : transient_twins(frame.plan, claim))
            render(twin.plan, frame.path, frame.recording);
        },
        [&](const auto&) {
          if (const Plan* other = other_plan_of(check.claim)) stored(*other);
        });
  }
}

}  // namespace tileproof
