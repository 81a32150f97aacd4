// Reads of attachments.
#include <algorithm>

#include "explain/need_parts.h"
#include "explain/plain.h"
#include "plan/traits.h"
#include "program/probes.h"

namespace tileproof::explain {
namespace {

// Each run of draws that read their own target gets a step of its own, and a new target.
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

}  // namespace

std::vector<Need> needs_of_reads() {
  using enum Breadth;
  const auto on_overlaps = [](bool keeps_last) {
    return on_passes([=](Plan& plan, Pass& pass) {
      for (Step& step : pass.steps) {
        for (Command& command : step.commands) {
          if (!is_overlapping_self_read(plan, pass, step, command)) continue;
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
             return std::ranges::any_of(step.commands, [&](auto& each) {
               return is_overlapping_self_read(plan, pass, step, each);
             });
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

}  // namespace tileproof::explain
