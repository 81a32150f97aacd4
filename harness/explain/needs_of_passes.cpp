// Passes, their steps, and what those do with attachments.
#include <algorithm>

#include "explain/needs.h"
#include "explain/plain.h"
#include "plan/facets.h"
#include "plan/levels.h"
#include "plan/traits.h"
#include "program/library.h"
#include "program/meanings.h"
#include "program/probes.h"

namespace tileproof::explain {
namespace {

using FrameTest = std::function<bool(const Frame&)>;
using StepTest = std::function<bool(const Plan&, const Pass&, const Step&)>;

FrameTest in_a_step(const StepTest& holds) {
  return [=](const Frame& frame) {
    return any_step(frame.plan,
                    [&](auto& pass, auto& step) { return holds(frame.plan, pass, step); });
  };
}

FrameTest in_a_pass(const std::function<bool(const Plan&, const Pass&)>& holds) {
  return [=](const Frame& frame) {
    return std::ranges::any_of(frame.plan.passes(),
                               [&](auto* pass) { return holds(frame.plan, *pass); });
  };
}

Edit on_passes(const std::function<void(Plan&, Pass&)>& change) {
  return [=](Frame& frame) {
    for (Pass* pass : frame.plan.passes()) change(frame.plan, *pass);
  };
}

Need with_cuts(Need given, std::vector<Edit> cuts) {
  given.cuts = std::move(cuts);
  return given;
}

Need behind_others(Need given) {
  given.hides_behind_others = true;
  return given;
}

Need with_last_resort(Need given, Edit edit) {
  given.last_resort = std::move(edit);
  return given;
}

size_t draws_in(const Pass& pass) {
  size_t count = 0;
  for (const Step& step : pass.steps) count += step.draws().size();
  return count;
}

// Loads and stores.

Need need_of_ops(std::string name, std::string title, Breadth breadth,
                 bool (*has_it)(const Attachment&), void (*change)(const Plan&, Attachment&)) {
  return need(std::move(name), std::move(title), breadth,
              [=](const Frame& frame) { return any_attachment(frame.plan, has_it); },
              {[=](Frame& frame) {
                for_each_attachment(frame.plan, [&](Attachment& each) {
                  if (has_it(each)) change(frame.plan, each);
                });
              }});
}

void clear_instead(const Plan& plan, Attachment& each) {
  const auto resolves_into_it = [&](const Pass* pass) {
    return pass->attachment(each.view) == &each && pass->resolves_into(each.view);
  };
  if (std::ranges::any_of(plan.passes(), resolves_into_it)) return;
  const Format format = plan.format_of(each.view);
  each.load = Load::clear;
  each.clear = is_color(format) ? level_value(format, {2, 3, 5, 1}) : poison_value(format);
}

bool has_partial_area(const Plan& plan, const Pass& pass) {
  return (plan.repetition && plan.repetition->area) ||
         plan.area_of(pass) != whole(plan.size_of(pass));
}

// A draw's scissor is the render area, unless it has its own.
bool has_scissor(const Plan& plan, const Pass& pass) {
  return std::ranges::any_of(pass.steps, [&](const Step& step) {
    return std::ranges::any_of(step.draws(), [&](const Draw* draw) {
      return draw->scissor || has_partial_area(plan, pass);
    });
  });
}

void use_whole_area(Plan& plan, Pass& pass) {
  pass.area.reset();
  if (plan.repetition) plan.repetition->area.reset();
}

void use_scissors_instead(Plan& /*plan*/, Pass& pass) {
  for (Step& step : pass.steps) {
    for (Draw* draw : step.draws()) {
      if (!draw->scissor) draw->scissor = pass.area;
    }
  }
  pass.area.reset();
}

void use_no_scissors(Plan& plan, Pass& pass) {
  use_whole_area(plan, pass);
  for (Step& step : pass.steps) {
    for (Draw* draw : step.draws()) draw->scissor.reset();
  }
}

std::vector<Need> needs_of_attachments() {
  using enum Breadth;
  const auto clears = [](const Attachment& each) { return each.load == Load::clear; };
  return {need_of_ops(
              "load_store_none", "the load or store operation NONE", narrow,
              [](const Attachment& each) {
                return each.load == Load::none || each.store == Store::none;
              },
              [](const Plan&, Attachment& each) {
                if (each.load == Load::none) each.load = Load::load;
                if (each.store == Store::none) each.store = Store::store;
              }),
          need("transient", "transient attachments", middling,
               [](const Frame& frame) {
                 return frame.checks.has<KeepsBitsOnChip>() ||
                        std::ranges::any_of(frame.plan.images, &ImageSpec::transient);
               },
               {[](Frame& frame) {
                 const std::vector<Operation> as_they_were = frame.plan.operations;
                 store_attachments(frame);
                 frame.plan.operations = as_they_were;
               }}),
          need("store_dont_care", "the store operation DONT_CARE", middling,
               [](const Frame& frame) {
                 return frame.checks.has<KeepsBitsOnChip>() ||
                        any_attachment(frame.plan,
                                       [](auto& each) { return each.store == Store::dont_care; });
               },
               {[](Frame& frame) {
                 const std::vector<ImageSpec> as_they_were = frame.plan.images;
                 store_attachments(frame);
                 frame.plan.images = as_they_were;
               }}),
          need_of_ops(
              "load_dont_care", "the load operation DONT_CARE", middling,
              [](const Attachment& each) { return each.load == Load::dont_care; }, clear_instead),
          behind_others(need_of_ops(
              "load_contents", "the load operation LOAD", common,
              [](const Attachment& each) { return each.load == Load::load; }, clear_instead)),

          with_cuts(need("load_clear", "the load operation CLEAR", common,
                         [=](const Frame& frame) { return any_attachment(frame.plan, clears); },
                         {[](Frame& frame) { clear_by_command(frame.plan); },
                          [](Frame& frame) { clear_in_earlier_passes(frame.plan); },
                          [](Frame& frame) {
                            for_each_attachment(frame.plan, [](Attachment& each) {
                              if (each.load == Load::clear) each.load = Load::load;
                            });
                          }}),
                    {}),
          need("clear_attachments", "vkCmdClearAttachments", narrow,
               in_a_step([](auto&, auto&, const Step& step) {
                 return step.draws().size() < step.commands.size();
               }),
               {on_steps([](Pass&, Step& step) {
                  for (Command& command : step.commands) {
                    if (std::holds_alternative<ClearRect>(command)) drop(command);
                  }
                }),
                [](Frame& frame) { clear_by_drawing(frame.plan); }}),
          need("render_area", "a partial render area", middling, in_a_pass(has_partial_area),
               {on_passes(use_whole_area), on_passes(use_scissors_instead)}),
          behind_others(need("scissor", "a partial scissor or render area", middling,
                             in_a_pass(has_scissor), {on_passes(use_no_scissors)}))};
}

// Resolves.

Edit dropping_resolves(const std::function<bool(const Plan&, const Step&, size_t)>& must_go) {
  return on_passes([=](Plan& plan, Pass& pass) {
    for (Step& step : pass.steps) {
      const Step whole_step = step;
      size_t index = 0;
      std::erase_if(step.resolves, [&](auto&) { return must_go(plan, whole_step, index++); });
    }
  });
}

bool resolves_depth(const Plan& plan, const Step& step, size_t index) {
  return is_depth(plan.format_of(step.resolves[index].from));
}

bool reads_a_resolve(const Plan& /*plan*/, const Pass& pass, const Step& step) {
  return std::ranges::any_of(step.inputs, [&](int view) { return pass.resolves_into(view); });
}

std::vector<Need> needs_of_resolves() {
  using enum Breadth;
  const Edit none = dropping_resolves([](auto&, auto&, size_t) { return true; });
  return {need("several_resolves", "several resolves in one subpass", narrow,
               in_a_step([](auto&, auto&, const Step& step) { return step.resolves.size() > 1; }),
               {dropping_resolves([](auto&, auto&, size_t index) { return index > 0; }),
                dropping_resolves([](auto&, auto& step, size_t index) {
                  return index + 1 < step.resolves.size();
                })}),
          need("depth_resolve", "a depth resolve", narrow,
               in_a_step([](auto& plan, auto&, const Step& step) {
                 return std::ranges::any_of(step.resolves, [&](auto& each) {
                   return is_depth(plan.format_of(each.from));
                 });
               }),
               {dropping_resolves(resolves_depth)}),
          need("subpass_after_resolve", "a subpass that reads a resolve", narrow,
               in_a_step(reads_a_resolve), {on_passes([](Plan& plan, Pass& pass) {
                 for (Step& step : pass.steps) {
                   if (reads_a_resolve(plan, pass, step)) drop(step);
                 }
               })}),
          need("render_to_single_sampled", "render-to-single-sampled", narrow,
               in_a_pass([](auto&, const Pass& pass) { return pass.on_chip_samples.has_value(); }),
               {on_passes([](Plan&, Pass& pass) { pass.on_chip_samples.reset(); })}),
          with_cuts(
              need("resolve_in_pass", "a resolve in the pass", common,
                   in_a_step([](auto&, auto&, const Step& step) { return !step.resolves.empty(); }),
                   {[=](Frame& frame) {
                     resolve_by_command(frame.plan);
                     none(frame);
                   }}),
              {none})};
}

// Reads of attachments.

bool has_reader(const Step& step) { return std::ranges::any_of(step.commands, reads_attachments); }

bool overlaps(const Plan& plan, const Pass& pass, const Step& step, const Command& command) {
  if (!step.reads_own_target(command)) return false;
  const Draw& draw = std::get<Draw>(command);
  return overlaps_itself(*draw.mesh, draw.viewport_in(plan.size_of(pass)));
}

// Each run of such draws gets a step of its own, and a new target.
void read_into_other_targets(Plan& plan, Pass& pass) {
  std::vector<Step> steps;
  for (const Step& step : pass.steps) {
    Step& first = steps.emplace_back(step);
    if (!step.reads_own_target()) continue;
    const ImageSpec like = plan.image_of(step.outputs.back());
    const int target = plan.add_image({.name = "read from " + like.name.substr(0, 100),
                                       .size = plan.size_of(pass),
                                       .samples = like.samples,
                                       .layers = pass.view_indices().back() + 1});
    pass.attachments.push_back({target, Load::clear});
    Step second = step;
    second.name = plan.unused_name("read after " + step.name.substr(0, 100));
    second.outputs = {target};
    second.resolves.clear();
    std::erase_if(second.commands, std::not_fn(reads_attachments));
    std::erase_if(first.commands, reads_attachments);
    first.inputs.clear();
    first.reads_depth = false;
    steps.push_back(std::move(second));
  }
  pass.steps = std::move(steps);
}

Edit dropping_readers(bool Step::* only_if) {
  return on_steps([=](Pass&, Step& step) {
    for (Command& command : step.commands) {
      if (reads_attachments(command) && (!only_if || step.*only_if)) drop(command);
    }
  });
}

std::vector<Need> needs_of_reads() {
  using enum Breadth;
  const auto on_overlaps = [](bool keeps_last) {
    return on_passes([=](Plan& plan, Pass& pass) {
      for (Step& step : pass.steps) {
        for (Command& command : step.commands) {
          if (!overlaps(plan, pass, step, command)) continue;
          std::get<Draw>(command).mesh = plain_mesh(keeps_last ? Cover::half : Cover::all);
        }
      }
    });
  };
  const Edit no_colour =
      on_steps([](Pass&, Step& step) { std::ranges::fill(step.inputs, kUnused); });
  // The plain program that compares with a texture cannot do without its input, but its tree can.
  const Edit no_colour_for_shadows = [=](Frame& frame) {
    for_each_draw(frame.plan, [](Draw& draw) {
      if (draw.program.meaning().name == "shadowed") draw.program = interpreted_probe(draw.program);
    });
    no_colour(frame);
  };
  const Edit no_depth = on_steps([](Pass&, Step& step) { step.reads_depth = false; });
  return {
      need("overlapping_self_read", "overlapping self-reads within one draw", narrow,
           in_a_step([](auto& plan, auto& pass, const Step& step) {
             return std::ranges::any_of(
                 step.commands, [&](auto& each) { return overlaps(plan, pass, step, each); });
           }),
           {on_overlaps(false), on_overlaps(true)}),
      with_cuts(
          need("self_read", "draws that read their own target", middling,
               in_a_step([](auto&, auto&, const Step& step) { return step.reads_own_target(); }),
               {on_passes(read_into_other_targets)}),
          {}),
      with_last_resort(need("depth_read", "a read of depth in the pass", middling,
                            in_a_step([](auto&, auto&, const Step& step) {
                              return step.reads_depth && has_reader(step);
                            }),
                            {no_depth}),
                       dropping_readers(&Step::reads_depth)),
      with_last_resort(with_cuts(need("attachment_read", "a read of an attachment in the pass",
                                      common, in_a_step([](auto&, auto&, const Step& step) {
                                        return has_reader(step) &&
                                               std::ranges::count(step.inputs, kUnused) <
                                                   std::ssize(step.inputs);
                                      }),
                                      {no_colour, no_colour_for_shadows}),
                                 {no_colour}),
                       dropping_readers(nullptr))};
}

// The shape of a frame.

bool is_in_order(const Pass& pass, std::vector<int> views) {
  std::erase(views, kUnused);
  return std::ranges::is_sorted(views, {}, [&](int view) { return pass.attachment(view); });
}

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
    if (step.inputs == before || !is_in_order(pass, step.inputs)) sort(step.inputs);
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
    if (draws_in(pass) == 0) pass.steps[0].commands.emplace_back(plain_draw(cover));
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
  const size_t count = draws_in(pass);
  size_t number = 0;
  for (Step& step : pass.steps) {
    for (Command& command : step.commands) {
      if (!std::holds_alternative<Draw>(command) || ++number <= kKeptAtEachEnd) continue;
      if (count >= kManyDraws && number + kKeptAtEachEnd <= count) drop(command);
    }
  }
}

std::vector<Need> needs_of_shape() {
  using enum Breadth;
  const Edit joined = [](Frame& frame) {
    for (size_t i = 1; i < frame.plan.operations.size(); ++i) {
      for (size_t earlier = 0; earlier < i; ++earlier) join_passes(frame.plan, earlier, i);
    }
  };
  return {
      need("multiview", "multiview", narrow,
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
             return draws_in(pass) * (plan.repetition ? plan.repetition->patches.pixels() : 1) >=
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
                       return !is_in_order(pass, step.outputs) || !is_in_order(pass, step.inputs) ||
                              std::ranges::count(step.outputs, kUnused) > 0;
                     }),
                     {on_passes(put_in_order), on_passes(fill_gaps)}),
                {on_passes(put_in_order)}),
      behind_others(
          with_cuts(need("empty_pass", "a pass with no draws", common,
                         in_a_pass([](auto&, const Pass& pass) { return draws_in(pass) == 0; }),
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
           in_a_pass(
               [](const Plan& plan, const Pass& pass) { return plan.colours_of(pass).size() > 1; }),
           {keeping_one_attachment(false), keeping_one_attachment(true),
            on_passes(draw_to_one_attachment)})};
}

}  // namespace

std::vector<Need> needs_of_passes() {
  std::vector<Need> all;
  for (const auto part : {needs_of_resolves, needs_of_reads, needs_of_attachments, needs_of_shape})
    std::ranges::move(part(), std::back_inserter(all));
  return all;
}

}  // namespace tileproof::explain
