// Loads, stores, clears and areas.
#include <algorithm>

#include "explain/need_parts.h"
#include "plan/levels.h"

namespace tileproof::explain {
namespace {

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

// A clear that stands in for the load operation must go on covering the area.
void widen_area(const Plan& plan, Pass& pass) {
  for (Step& step : pass.steps) {
    for (Command& command : step.commands) {
      auto* clear = std::get_if<ClearRect>(&command);
      if (clear && clear->area == pass.area &&
          pass.attachment(clear->view)->load == Load::dont_care)
        clear->area = whole(plan.size_of(pass));
    }
  }
  pass.area.reset();
}

void use_whole_area(Plan& plan, Pass& pass) {
  widen_area(plan, pass);
  if (plan.repetition) plan.repetition->area.reset();
}

void use_scissors_instead(Plan& plan, Pass& pass) {
  for (Step& step : pass.steps) {
    for (Draw* draw : step.draws()) {
      if (!draw->scissor) draw->scissor = pass.area;
    }
  }
  widen_area(plan, pass);
}

void use_no_scissors(Plan& plan, Pass& pass) {
  use_whole_area(plan, pass);
  for (Step& step : pass.steps) {
    for (Draw* draw : step.draws()) draw->scissor.reset();
  }
}

}  // namespace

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

}  // namespace tileproof::explain
