#include "explore/random_frame.h"

#include <algorithm>

#include "explore/genres.h"

namespace tileproof::explore {
namespace {

std::vector<std::string> some_steps(Sketch& sketch) {
  std::vector<std::string> names;
  for (const Step* step : sketch.plan().steps()) {
    if (!sketch.dice.one_in(3)) names.push_back(step->name);
  }
  return names;
}

Recording random_recording(Sketch& sketch) {
  Dice& dice = sketch.dice;
  Recording recording{.dispatches_in_parts = sketch.has(Feature::dispatch_parts),
                      .ways = sketch.recipe.ways};
  if (sketch.has(Feature::split))
    recording.split = dice.pick({Split::command_buffer, Split::submit});
  if (sketch.has(Feature::unmerged)) {
    recording.disallow_merging = dice.one_in(2);
    if (!recording.disallow_merging) recording.unmerged_steps = some_steps(sketch);
  }
  if (sketch.has(Feature::location_gaps)) recording.steps_with_location_gaps = some_steps(sketch);
  if (sketch.has(Feature::named_aspects))
    recording.named_aspects = dice.pick({NamedAspects::first, NamedAspects::none});
  return recording;
}

// The claim is about the first pass, whose first subpass has none before it to be kept apart from.
void ask_about_merging(Frame& frame) {
  const std::vector<Step>& steps = frame.plan.passes()[0]->steps;
  const bool can_have_claims = std::ranges::none_of(frame.plan.passes(), &Pass::view_mask);
  if (can_have_claims && steps.size() > 1 && !frame.recording.keeps_apart(steps[0].name))
    frame.checks.claims.push_back({MergesAsTold{}});
}

}  // namespace

Frame random_frame(uint32_t seed, Format depth_stencil_format) {
  Sketch sketch(seed, depth_stencil_format);
  switch (sketch.recipe.genre) {
    case Genre::composed: make_composed_frame(sketch); break;
    case Genre::deferred: make_deferred_frame(sketch); break;
    case Genre::table: make_table_frame(sketch); break;
    case Genre::in_place: make_in_place_frame(sketch); break;
    case Genre::specimens: make_specimen_frame(sketch); break;
    case Genre::varyings: make_varying_frame(sketch); break;
    case Genre::walk: make_walk_frame(sketch); break;
  }
  sketch.frame.path = sketch.recipe.path;
  sketch.frame.recording = random_recording(sketch);
  if (sketch.has(Feature::unmerged)) ask_about_merging(sketch.frame);
  return std::move(sketch.frame);
}

}  // namespace tileproof::explore
