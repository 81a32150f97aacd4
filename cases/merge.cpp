// What VK_EXT_subpass_merge_feedback says of the real G-buffer passes.
#include "axes.h"
#include "scenes.h"

namespace tileproof {
namespace {

const Axis<bool> kIsLast{"subpass", {{"second", false}, {"last", true}}};

Variants with_subpasses() { return on({Path::subpass, Path::raster_order}); }

Frame gbuffer_pass(const Trial& t, int samples = 1) {
  DeferredFrame frame{.scene = scenes::class_edges(), .samples = samples, .transient = true};
  if (const auto methods = decal_methods_of(t.layout()).options; !methods.empty()) {
    frame.decals = {{.area = {4, 4, 24, 12}, .method = methods[0].second}};
  }
  if (samples > 1) frame.resolve = ResolveBy::in_pass;
  return t.frame(frame);
}

// Asks the driver about the pass, and renders nothing.
Frame& ask_about(Trial& t, Frame frame, MergesAsTold claim = {}) {
  frame.checks.against_reference = false;
  frame.checks.claims.clear();
  return t.verify(std::move(frame)).expect(claim);
}

// Records whether the G-buffer stays on chip. No driver has to merge, so not merging is a warning.
LAYOUT_CASE(Merge, gbuffer_pass, with_subpasses() * samples_of(layout, kOneOrFourSamples),
            quick({"1x"}), about("merge_feedback")) {
  ask_about(t, gbuffer_pass(t, t[kOneOrFourSamples]), {.wants_merging = true});
}

// A pass of one subpass says so.
CASE(Merge, single_subpass, on({Path::sampled}), quick_on_every_path(), about("merge_feedback")) {
  ask_about(t, gbuffer_pass(t));
}

// disallowMerging on the pass stops all merging.
LAYOUT_CASE(Merge, disallowed_for_pass, with_subpasses(), quick(), about("merge_feedback")) {
  ask_about(t, gbuffer_pass(t)).recording.disallow_merging = true;
}

// disallowMerging on a subpass marks that one alone, and parts it from the one before.
LAYOUT_CASE(Merge, disallowed_for_subpass, with_subpasses() * kIsLast, quick(),
            about("merge_feedback")) {
  Frame& frame = ask_about(t, gbuffer_pass(t));
  const std::vector<std::string> steps = frame.plan.step_names();
  frame.recording.unmerged_steps = {t[kIsLast] ? steps.back() : steps[1]};
}

// Merging saves bandwidth and must not change the picture.
LAYOUT_CASE(Merge, same_picture, with_subpasses()) {
  const Recording unmerged{.disallow_merging = true};
  t.verify(gbuffer_pass(t)).expect(SamePicture{"merging changed the picture", {}, unmerged});
}

}  // namespace
}  // namespace tileproof
