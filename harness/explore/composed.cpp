// Passes over one set of targets, with other operations before, between and after them.

#include "explore/discards.h"
#include "explore/genres.h"
#include "explore/passes.h"
#include "explore/transfers.h"
#include "plan/probe.h"

namespace tileproof::explore {
namespace {

int add_shadow_pass(Sketch& sketch) {
  const Format format = sketch.dice.pick({Format::D16_UNORM, Format::D32_SFLOAT});
  const Targets map = add_side_target(sketch, "shadows", format);
  add_random_pass(sketch, map, {.is_simple = true});
  return map.depth;
}

void add_side_pass(Sketch& sketch) {
  const Format format = random_colour_format(sketch);
  add_random_pass(sketch, add_side_target(sketch, "side", format), {.is_simple = true});
}

// Over what the last transfer or dispatch has made.
void add_pass_over_result(Sketch& sketch) {
  const Plan& plan = sketch.plan();
  if (sketch.pictures.empty() || std::holds_alternative<Pass>(plan.operations.back())) return;
  const int view = sketch.pictures.back();
  const Size size = plan.size_of(view);
  if (!is_color(plan.format_of(view)) || plan.image_of(view).samples > 1 ||
      std::min(size.width, size.height) < 16)
    return;
  add_random_pass(sketch, {.size = size, .colours = {view}},
                  {.is_first = false, .is_simple = true});
}

Repetition random_screen(Sketch& sketch) {
  Dice& dice = sketch.dice;
  const Plan& plan = sketch.plan();
  Repetition screen{.over = dice.pick<Size>({{1600, 720}, {720, 1600}, {1334, 790}, {2400, 1080}}),
                    .patches = dice.pick<Size>({{1, 1}, {6, 4}, {12, 9}})};
  if (plan.passes().size() == plan.operations.size() && dice.one_in(4))
    screen.area = dice.part_of(whole(screen.over));
  return screen;
}

}  // namespace

void make_composed_frame(Sketch& sketch) {
  const Targets targets = add_main_targets(sketch);
  const int shadow_map = sketch.has(Feature::shadow_map) ? add_shadow_pass(sketch) : kUnused;
  const int count = sketch.has(Feature::passes) ? sketch.dice.pick({2, 2, 3}) : 1;
  const int side_pass = sketch.has(Feature::side_pass) ? sketch.dice.below(count + 1) : kUnused;
  for (int number = 0; number < count; ++number) {
    const bool is_last = number == count - 1;
    if (number == side_pass) add_side_pass(sketch);
    add_random_pass(sketch, targets,
                    {.is_first = number == 0, .is_last = is_last, .shadow_map = shadow_map});
    add_random_transfers(sketch, is_last ? 90 : 40);
  }
  if (sketch.has(Feature::overdrawn)) add_pass_over_result(sketch);
  if (side_pass == count) add_side_pass(sketch);
  drop_unneeded_stores(sketch);
  if (sketch.has(Feature::phone_sized)) sketch.plan().repetition = random_screen(sketch);
  finish_probe_draws(sketch.plan());
}

}  // namespace tileproof::explore
