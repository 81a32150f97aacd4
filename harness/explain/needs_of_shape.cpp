// How passes, steps and attachments are put together.
#include <algorithm>

#include "explain/need_parts.h"
#include "explain/plain.h"
#include "plan/traits.h"
#include "program/library.h"
#include "program/meanings.h"

namespace tileproof::explain {
namespace {

void put_in_order(Plan& /*plan*/, Pass& pass) {
  const auto sort = [&](std::vector<int>& views) {
    std::erase(views, kUnused);
    std::ranges::sort(views, {}, [&](int view) { return pass.attachment(view); });
  };
  for (Step& step : pass.steps) {
    if (!std::ranges::all_of(step.draws(), [](const Draw* draw) { return is_plain(*draw); }))
      continue;
    const std::vector<int> before = step.outputs;
    sort(step.outputs);
    if (step.inputs == before || pass.reorders(step.inputs)) sort(step.inputs);
    for (Draw* draw : step.draws()) {
      std::vector<Target> targets;
      for (const int view : step.outputs)
        targets.push_back(draw->target(std::ranges::find(before, view) - before.begin()));
      draw->targets = std::move(targets);
    }
  }
}

void fill_gaps(Plan& plan, Pass& pass) {
  for (Step& step : pass.steps) {
    for (int& view : step.outputs) {
      if (view != kUnused) continue;
      view = plan.add_image({.name = "filler",
                             .size = plan.size_of(pass),
                             .samples = plan.image_of(step.outputs.back()).samples,
                             .layers = pass.view_indices().back() + 1});
      pass.attachments.push_back({view, Load::clear});
    }
  }
  put_in_order(plan, pass);
}

void use_throughout(Plan& plan, Pass& pass) {
  for (const Attachment& each : pass.attachments) {
    const auto uses = [&](const Step& step) { return plan.uses(step, each.view); };
    const auto end = std::find_if(pass.steps.rbegin(), pass.steps.rend(), uses).base();
    for (auto step = std::ranges::find_if(pass.steps, uses); step < end; ++step) {
      if (uses(*step)) continue;
      is_color(plan.format_of(each.view)) ? step->outputs.push_back(each.view)
                                          : void(step->has_depth = true);
      for (Draw* draw : step->draws()) {
        if (!is_color(plan.format_of(each.view))) continue;
        draw->targets.resize(step->outputs.size());
        draw->targets.back().mask = 0;
      }
    }
  }
}

Edit adding_a_draw(Cover cover) {
  return on_passes([=](Plan&, Pass& pass) {
    if (pass.draw_count() == 0) pass.steps[0].commands.emplace_back(plain_draw(cover));
  });
}

Edit keeping_one_pass(bool keeps_last) {
  return [=](Frame& frame) {
    const std::vector<Pass*> passes = frame.plan.passes();
    for (Pass* pass : passes) {
      if (pass != (keeps_last ? passes.back() : passes.front())) pass->steps.clear();
    }
  };
}

Edit keeping_one_step(bool keeps_last) {
  return on_steps([=](Pass& pass, Step& step) {
    if (&step != (keeps_last ? &pass.steps.back() : &pass.steps.front())) drop(step);
  });
}

Edit keeping_one_attachment(bool keeps_last) {
  return on_passes([=](Plan& plan, Pass& pass) {
    const std::vector<int> colours = plan.colours_of(pass);
    for (const int view : colours) {
      if (view != (keeps_last ? colours.back() : colours.front())) drop(plan.views[view]);
    }
  });
}

void draw_to_one_attachment(Plan& plan, Pass& pass) {
  const std::vector<int> colours = plan.colours_of(pass);
  if (colours.size() < 2) return;
  for (Step& step : pass.steps) {
    if (!step.outputs.empty() && !has_reader(step)) step.outputs = {colours[0]};
  }
  for (const int view : std::span(colours).subspan(1)) drop(plan.views[view]);
}

void keep_few_draws(Plan& plan, Pass& pass) {
  constexpr size_t kKeptAtEachEnd = 32;
  if (plan.repetition) plan.repetition->patches = {1, 1};
  const size_t count = pass.draw_count();
  size_t number = 0;
  for (Step& step : pass.steps) {
    for (Command& command : step.commands) {
      if (!std::holds_alternative<Draw>(command) || ++number <= kKeptAtEachEnd) continue;
      if (count >= kManyDraws && number + kKeptAtEachEnd <= count) drop(command);
    }
  }
}

}  // namespace

std::vector<Need> needs_of_shape() {
  using enum Breadth;
  const Edit joined = [](Frame& frame) {
    for (size_t i = 1; i < frame.plan.operations.size(); ++i) {
      for (size_t earlier = 0; earlier < i; ++earlier) join_passes(frame.plan, earlier, i);
    }
  };
  return {need("multiview", "multiview", narrow,
               in_a_pass([](auto&, const Pass& pass) { return pass.view_mask != 0; }),
               {on_steps([](Pass& pass, Step& step) {
                 pass.view_mask = 0;
                 for (Draw* draw : step.draws()) {
                   if (draw->vertex_program.meaning().style == kStereoStyle)
                     draw->vertex_program = mesh_program();
                 }
               })}),
          need("many_draws", "passes of many draws", middling,
               in_a_pass([](const Plan& plan, const Pass& pass) {
                 return pass.draw_count() *
                            (plan.repetition ? plan.repetition->patches.pixels() : 1) >=
                        kManyDraws;
               }),
               {on_passes(keep_few_draws)}),
          with_cuts(need("preserved_attachments", "preserved attachments", middling,
                         in_a_pass([](const Plan& plan, const Pass& pass) {
                           return std::ranges::any_of(pass.attachments, [&](auto& each) {
                             return is_preserved(plan, pass, each.view);
                           });
                         }),
                         {on_passes(use_throughout)}),
                    {}),
          with_cuts(need("attachment_remapping", "remapped attachments", middling,
                         in_a_step([](auto&, auto& pass, const Step& step) {
                           return pass.reorders(step.outputs) || pass.reorders(step.inputs) ||
                                  std::ranges::count(step.outputs, kUnused) > 0;
                         }),
                         {on_passes(put_in_order), on_passes(fill_gaps)}),
                    {on_passes(put_in_order)}),
          behind_others(with_cuts(
              need("empty_pass", "a pass with no draws", common,
                   in_a_pass([](auto&, const Pass& pass) { return pass.draw_count() == 0; }),
                   {adding_a_draw(Cover::first_corner), adding_a_draw(Cover::last_corner)}),
              {})),

          with_cuts(need("several_subpasses", "several subpasses", shape,
                         in_a_pass([](auto&, const Pass& pass) { return pass.steps.size() > 1; }),
                         {[](Frame& frame) { split_passes(frame.plan); }, keeping_one_step(false),
                          keeping_one_step(true)}),
                    {}),
          with_cuts(need("several_passes", "several passes", shape,
                         [](const Frame& frame) { return frame.plan.passes().size() > 1; },
                         {joined, keeping_one_pass(false), keeping_one_pass(true)}),
                    {}),
          need("several_attachments", "several colour attachments", shape,
               in_a_pass([](const Plan& plan, const Pass& pass) {
                 return plan.colours_of(pass).size() > 1;
               }),
               {keeping_one_attachment(false), keeping_one_attachment(true),
                on_passes(draw_to_one_attachment)})};
}

}  // namespace tileproof::explain
