#include "explain/need_parts.h"

#include <algorithm>

namespace tileproof::explain {

Need need(std::string name, std::string title, Breadth breadth,
          const std::function<bool(const Frame&)>& is_in, const std::vector<Edit>& removals) {
  return {.name = std::move(name),
          .title = std::move(title),
          .breadth = breadth,
          .is_in = [is_in](const Frame& frame, const Values&) { return is_in(frame); },
          .removals = [removals](const Values&) { return removals; }};
}

bool is_meant(const Values& values, std::string_view value) {
  return values.empty() || std::ranges::count(values, value) > 0;
}

Need need_with_values(std::string name, std::string title, Breadth breadth,
                      const std::function<Values(const Frame&)>& values_in) {
  const auto is_in = [values_in](const Frame& frame, const Values& meant) {
    return std::ranges::any_of(values_in(frame),
                               [&](const std::string& own) { return is_meant(meant, own); });
  };
  return {.name = std::move(name),
          .title = std::move(title),
          .breadth = breadth,
          .is_in = is_in,
          .values_in = values_in};
}

Edit on_draws(const std::function<void(Draw&)>& change) {
  return [change](Frame& frame) { for_each_draw(frame.plan, change); };
}

Edit on_steps(const std::function<void(Pass&, Step&)>& change) {
  return [change](Frame& frame) { for_each_step(frame.plan, change); };
}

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

bool has_reader(const Step& step) { return std::ranges::any_of(step.commands, reads_attachments); }

Edit all_of(const std::vector<Edit>& edits) {
  return [=](Frame& frame) {
    for (const Edit& edit : edits) edit(frame);
  };
}

}  // namespace tileproof::explain
