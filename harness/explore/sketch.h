#pragma once

#include <set>

#include "explore/dice.h"
#include "explore/recipe.h"
#include "plan/frame.h"

namespace tileproof::explore {

// A frame that is being made, and what its next part needs to know of those before.
struct Sketch {
  Sketch(uint32_t seed, Format its_depth_stencil_format)
      : recipe(recipe_of(seed)), dice(~seed), depth_stencil_format(its_depth_stencil_format) {}

  bool has(Feature feature) const { return recipe.has(feature); }
  // Whether this part has a feature that the frame has.
  bool uses(Feature feature, int percent = 60) { return has(feature) && dice.percent(percent); }
  // The same for what a device may lack.
  bool dares(int percent) { return !recipe.is_portable && dice.percent(percent); }

  Plan& plan() { return frame.plan; }
  Pass& pass() { return *frame.plan.passes().back(); }
  Step& step() { return pass().steps.back(); }

  // Whether it may hold other values than the eight levels. Each of those that lies between two
  // levels doubles the outcomes of a draw that reads it.
  bool is_rough(int view) const { return rough_images.contains(frame.plan.views[view].image); }
  void roughen(int view) { rough_images.insert(frame.plan.views[view].image); }
  // Later steps are judged from what the device holds after the last one that is finished.
  void add_checkpoint();

  const Recipe recipe;
  Dice dice;
  const Format depth_stencil_format;
  Frame frame;
  std::vector<int> pictures;  // The views that hold something for later operations to take.
  std::set<int> rough_images;
  bool may_hold_undefined = false;
  std::string finished_step;
  int draws_since_checkpoint = 0;
};

}  // namespace tileproof::explore
