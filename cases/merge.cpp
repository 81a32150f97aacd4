// What VK_EXT_subpass_merge_feedback says of the real G-buffer passes.
#include "axes.h"
#include "judge/merging.h"
#include "scenes.h"

namespace tileproof {
namespace {

const Axis<size_t> kSubpass{"subpass", {{"second", 1}, {"last", 0}}};

Variants with_subpasses() { return on({Path::subpass, Path::raster_order}); }

Plan gbuffer_pass(const Trial& t, int samples = 1) {
  Frame frame{.scene = scenes::class_edges(), .samples = samples, .transient = true};
  if (const auto methods = decal_methods_of(t.layout()).options; !methods.empty()) {
    frame.decals = {{.area = {4, 4, 24, 12}, .method = methods[0].second}};
  }
  if (samples > 1) frame.resolve = Resolve::in_pass;
  return t.plan(frame);
}

MergeFeedback consistent_feedback(Trial& t, const Plan& plan) {
  MergeFeedback feedback = t.merge_feedback(plan);
  std::vector<std::string> names;
  std::vector<std::string> statuses;
  std::vector<std::string> descriptions;
  std::vector<double> indices;
  for (const MergeFeedback::Subpass& subpass : feedback.subpasses) {
    names.push_back(plan.passes[0].steps[names.size()].name);
    statuses.push_back(subpass.status_name());
    descriptions.push_back(subpass.description);
    indices.push_back(subpass.index);
  }
  t.metric("merge_subpasses", names);
  t.metric("merge_statuses", statuses);
  t.metric("merge_descriptions", descriptions);
  t.metric("merge_indices", indices);
  t.metric("merge_count", static_cast<double>(feedback.count));
  t.expect(is_consistent(feedback, plan.passes[0]));
  return feedback;
}

// Records whether the G-buffer stays on chip. No driver has to merge, so not merging is a warning.
LAYOUT_CASE(Merge, gbuffer_pass, with_subpasses() * samples_of(layout, kOneOrFourSamples)) {
  const Plan plan = gbuffer_pass(t, t[kOneOrFourSamples]);
  t.expect(all_merged(consistent_feedback(t, plan), plan.passes[0]));
}

// A pass of one subpass says so.
CASE(Merge, single_subpass, on({Path::sampled})) { consistent_feedback(t, gbuffer_pass(t)); }

// disallowMerging on the pass stops all merging.
LAYOUT_CASE(Merge, disallowed_for_pass, with_subpasses()) {
  Plan plan = gbuffer_pass(t);
  plan.passes[0].disallow_merging = true;
  consistent_feedback(t, plan);
}

// disallowMerging on a subpass marks that one alone, and parts it from the one before.
LAYOUT_CASE(Merge, disallowed_for_subpass, with_subpasses() * kSubpass) {
  Plan plan = gbuffer_pass(t);
  std::vector<Step>& steps = plan.passes[0].steps;
  (t[kSubpass] ? steps[t[kSubpass]] : steps.back()).disallow_merging = true;
  consistent_feedback(t, plan);
}

// Merging saves bandwidth and must not change the picture.
LAYOUT_CASE(Merge, same_picture, with_subpasses()) {
  const Plan merged = gbuffer_pass(t);
  Plan unmerged = merged;
  unmerged.passes[0].disallow_merging = true;
  const Judged apart = t.verify(unmerged);
  const Judged together = t.verify(merged);
  t.expect(same_picture(apart.lit(), together.lit(), "merging changed the picture"));
}

}  // namespace
}  // namespace tileproof
