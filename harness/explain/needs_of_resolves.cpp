// Resolves within a pass.
#include <algorithm>

#include "explain/need_parts.h"
#include "plan/path_traits.h"

namespace tileproof::explain {
namespace {

Edit dropping_resolves(const std::function<bool(const Plan&, const Step&, size_t)>& must_go) {
  return on_passes([=](Plan& plan, Pass& pass) {
    for (Step& step : pass.steps) {
      const Step whole_step = step;
      size_t index = 0;
      std::erase_if(step.resolves, [&](auto&) { return must_go(plan, whole_step, index++); });
    }
  });
}

bool has_several_resolves(const Frame& frame) {
  return std::ranges::any_of(frame.plan.passes(), [&](const Pass* pass) {
    size_t count = 0;
    return std::ranges::any_of(pass->steps, [&](const Step& step) {
      count = step.resolves.size() + (joins_steps(frame.path) ? count : 0);
      return count > 1;
    });
  });
}

Edit keeping_one_resolve(bool is_first) {
  return [=](Frame& frame) {
    on_passes([&](Plan&, Pass& pass) {
      std::vector<StepResolve>* kept = nullptr;
      for (Step& step : pass.steps) {
        std::vector<StepResolve>& own = step.resolves;
        if (own.empty()) continue;
        own = {is_first ? own.front() : own.back()};
        if (kept && joins_steps(frame.path)) (is_first ? own : *kept).clear();
        if (!own.empty()) kept = &own;
      }
    })(frame);
  };
}

bool resolves_depth(const Plan& plan, const Step& step, size_t index) {
  return is_depth(plan.format_of(step.resolves[index].from));
}

bool reads_a_resolve(const Plan& /*plan*/, const Pass& pass, const Step& step) {
  return std::ranges::any_of(step.inputs, [&](int view) { return pass.resolves_into(view); });
}

}  // namespace

std::vector<Need> needs_of_resolves() {
  using enum Breadth;
  const Edit none = dropping_resolves([](auto&, auto&, size_t) { return true; });
  return {need("several_resolves", "several resolves in one subpass", narrow, has_several_resolves,
               {keeping_one_resolve(true), keeping_one_resolve(false)}),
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

}  // namespace tileproof::explain
