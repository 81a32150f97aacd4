#include "export/renderings.h"

#include <set>

#include "judge/stages.h"
#include "plan/repetition.h"
#include "plan/transient_twin.h"

namespace tileproof::exporting {

std::vector<Frame> renderings_of(const Frame& frame) {
  Checks checks = frame.checks;
  checks.claims.clear();
  checks.before_storage.clear();
  std::vector<Frame> all;
  const auto add = [&](const Plan& plan, Path path, const Recording& recording) {
    Frame rendering{repeated(plan), path, recording, checks};
    if (std::ranges::find(all, rendering) == all.end()) all.push_back(std::move(rendering));
  };
  const auto add_stages = [&](const Plan& plan, Path path, const Recording& recording) {
    add(plan, path, recording);
    for (const Plan& stage : plans_in_stages(plan, plan, checks)) add(stage, path, recording);
  };
  add_stages(frame.plan, frame.path, frame.recording);
  for (const auto& [claim, control] : frame.checks.claims) {
    if (const Plan* other = other_plan_of(claim)) add_stages(*other, frame.path, frame.recording);
    if (const auto* same = std::get_if<SamePicture>(&claim)) {
      add_stages(frame.plan, same->path.value_or(frame.path),
                 same->recording.value_or(frame.recording));
    }
    if (const auto* on_chip = std::get_if<KeepsBitsOnChip>(&claim)) {
      for (const TransientTwin& twin : transient_twins(frame.plan, *on_chip))
        add(twin.plan, frame.path, frame.recording);
    }
  }
  return all;
}

Frame with_plain_poison(Frame frame) {
  Plan& plan = frame.plan;
  std::set<int> sampled;
  for (const Invocation* invocation : plan.invocations()) {
    for (const Texture& texture : invocation->textures)
      sampled.insert(plan.views[texture.view].image);
  }
  const auto is_drawn_or_resolved = [&](int image) {
    return std::ranges::any_of(plan.passes(), [&](const Pass* pass) {
      return std::ranges::any_of(plan.planes_of(*pass),
                                 [&](int plane) { return plan.planes()[plane].image == image; });
    });
  };
  for (int image = 0; image < std::ssize(plan.images); ++image) {
    ImageSpec& spec = plan.images[image];
    spec.poison_period = Size{5, 3};
    if (spec.poison == Poison::pattern && !sampled.contains(image) && is_drawn_or_resolved(image))
      spec.poison = Poison::flat;
  }
  return frame;
}

}  // namespace tileproof::exporting
