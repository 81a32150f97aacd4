// Other ways to the same picture.
#include <algorithm>
#include <bit>
#include <set>

#include "base/text.h"
#include "explain/edits.h"
#include "explain/plain.h"
#include "plan/levels.h"
#include "plan/shapes.h"

namespace tileproof::explain {
namespace {

void keep_in_memory(Plan& plan, Attachment& attachment) {
  plan.image_of(attachment.view).transient = false;
  if (attachment.store == Store::dont_care) attachment.store = Store::store;
}

Pass pass_of_step(Plan& plan, const Pass& whole_pass, size_t index) {
  const std::span<const Step> steps = whole_pass.steps;
  Pass own = whole_pass;
  own.steps = {steps[index]};
  own.attachments.clear();
  for (Attachment each : whole_pass.attachments) {
    const auto touches = [&](const Step& step) {
      return plan.uses(step, each.view) ||
             std::ranges::count(step.resolves, each.view, &StepResolve::to) > 0;
    };
    if (!plan.uses(steps[index], each.view)) continue;
    if (std::ranges::any_of(steps.first(index), touches)) each.load = Load::load;
    if (std::ranges::any_of(steps.subspan(index + 1), touches)) keep_in_memory(plan, each);
    if (each.load == Load::load && index > 0) plan.image_of(each.view).transient = false;
    own.attachments.push_back(each);
  }
  return own;
}

// False if the first step that uses it only reads it.
bool begin_with_clear(const Plan& plan, Pass& pass, const Attachment& attachment) {
  const auto first = std::ranges::find_if(
      pass.steps, [&](const Step& step) { return plan.uses(step, attachment.view); });
  if (first == pass.steps.end()) return true;
  if (!plan.attaches(*first, attachment.view)) return false;
  first->commands.insert(first->commands.begin(),
                         ClearRect{attachment.view, plan.area_of(pass), attachment.clear});
  return true;
}

}  // namespace

void split_passes(Plan& plan) {
  std::vector<Operation> operations;
  for (const Operation& operation : plan.operations) {
    const auto* pass = std::get_if<Pass>(&operation);
    if (!pass || pass->steps.size() == 1) {
      operations.push_back(operation);
      continue;
    }
    for (size_t i = 0; i < pass->steps.size(); ++i)
      operations.emplace_back(pass_of_step(plan, *pass, i));
  }
  plan.operations = std::move(operations);
}

void join_passes(Plan& plan, size_t first, size_t second) {
  auto* earlier = std::get_if<Pass>(&plan.operations[first]);
  auto* later = std::get_if<Pass>(&plan.operations[second]);
  if (!earlier || !later || earlier->steps.empty() || later->steps.empty() ||
      plan.size_of(*earlier) != plan.size_of(*later)) {
    return;
  }
  for (const Attachment& each : later->attachments) {
    const auto same = std::ranges::find(earlier->attachments, each.view, &Attachment::view);
    if (same == earlier->attachments.end()) {
      earlier->attachments.push_back(each);
      continue;
    }
    same->store = each.store;
    if (each.load == Load::clear) begin_with_clear(plan, *later, each);
  }
  std::ranges::copy(later->steps, std::back_inserter(earlier->steps));
  drop(plan.operations[second]);
}

void clear_by_command(Plan& plan) {
  for (Pass* pass : plan.passes()) {
    for (Attachment& each : pass->attachments) {
      if (each.load != Load::clear || !begin_with_clear(plan, *pass, each)) continue;
      const bool can_load = !plan.image_of(each.view).transient && !pass->on_chip_samples;
      each.load = can_load ? Load::load : Load::dont_care;
    }
  }
}

void clear_in_earlier_passes(Plan& plan) {
  std::vector<Operation> operations;
  for (Operation operation : plan.operations) {
    auto* pass = std::get_if<Pass>(&operation);
    for (size_t i = 0; pass && i < pass->attachments.size(); ++i) {
      Attachment& each = pass->attachments[i];
      if (each.load != Load::clear) continue;
      each.load = Load::load;
      const bool is_colour = is_color(plan.format_of(each.view));
      const Step step{.name = plan.unused_name(text("clear {}", operations.size())),
                      .outputs = is_colour ? std::vector{each.view} : std::vector<int>{},
                      .has_depth = !is_colour,
                      .commands = {ClearRect{each.view, plan.area_of(*pass), each.clear}}};
      operations.emplace_back(Pass{{{each.view}}, {step}, pass->area, {}, pass->view_mask});
    }
    operations.push_back(std::move(operation));
  }
  plan.operations = std::move(operations);
}

void clear_subresources_first(Plan& plan) {
  std::set<int> images;
  for_each_attachment(plan, [&](Attachment& each) { images.insert(plan.views[each.view].image); });
  std::vector<Operation> passes;
  for (const Plane& plane : plan.planes()) {
    if (!images.contains(plane.image)) continue;
    const ImageSpec& image = plan.images[plane.image];
    if (image.levels * image.layers == 1 || plane.format != image.format) continue;
    const auto first = std::ranges::find(plan.views, plane.image, &View::image);
    const int view = plan.add_view(first - plan.views.begin(), plane.level, plane.layer);
    const bool is_colour = is_color(plane.format);
    const Step step{.name = plan.unused_name(text("poison {}", passes.size())),
                    .outputs = is_colour ? std::vector{view} : std::vector<int>{},
                    .has_depth = !is_colour};
    passes.emplace_back(
        Pass{{{view, Load::clear, Store::store, poison_value(plane.format)}}, {step}});
  }
  plan.operations.insert(plan.operations.begin(), passes.begin(), passes.end());
}

// Of colour, only the area stays the same.
void clear_by_drawing(Plan& plan) {
  for_each_step(plan, [&](Pass& pass, Step& step) {
    for (Command& command : step.commands) {
      const auto* clear = std::get_if<ClearRect>(&command);
      if (!clear || clear->view == kUnused) continue;
      const bool is_of_depth = is_depth(plan.format_of(clear->view));
      Draw draw = plain_draw(Cover::all);
      draw.mesh =
          FlatMesh(plan.size_of(pass)).quad(clear->area, is_of_depth ? clear->value[0] : 0.5);
      if (is_of_depth) draw.depth = {Compare::always, true};
      if (plan.views[clear->view].is_stencil)
        draw.stencil = {Compare::always, static_cast<uint8_t>(clear->value[0]), StencilOp::replace};
      command = std::move(draw);
    }
  });
}

void resolve_by_command(Plan& plan) {
  for (size_t index = 0; index < plan.operations.size(); ++index) {
    auto* pass = std::get_if<Pass>(&plan.operations[index]);
    if (!pass) continue;
    std::vector<Operation> commands;
    for (Step& step : pass->steps) {
      std::erase_if(step.resolves, [&](const StepResolve& each) {
        if (!is_color(plan.format_of(each.from)) || pass->attachment(each.to)) return false;
        keep_in_memory(plan, *std::ranges::find(pass->attachments, each.from, &Attachment::view));
        Resolve command{{plan.unused_name("resolve of " + plan.views[each.from].name + " into " +
                                          plan.views[each.to].name),
                         each.from, each.to, pass->view_indices().back() + 1}};
        if (pass->area) command.region = Region{*pass->area, *pass->area};
        commands.emplace_back(std::move(command));
        return true;
      });
    }
    plan.operations.insert(plan.operations.begin() + index + 1, commands.begin(), commands.end());
  }
}

void resolve_in_pass(Plan& plan) {
  Pass* last = nullptr;
  for (Operation& operation : plan.operations) {
    if (auto* pass = std::get_if<Pass>(&operation)) last = pass;
    const auto* command = std::get_if<Resolve>(&operation);
    if (!command || !last || command->layers != std::ssize(last->view_indices())) continue;
    const Rect area = plan.area_of(*last);
    const auto step = std::find_if(last->steps.rbegin(), last->steps.rend(),
                                   [&](const Step& each) { return each.writes(command->from); });
    if (step == last->steps.rend() ||
        plan.region_of(*command, command->region) != Region{area, area})
      continue;
    step->resolves.push_back(
        {command->from, command->to, usual_resolve_mode(plan.format_of(command->from))});
    drop(operation);
  }
}

void store_attachments(Frame& frame) {
  for (ImageSpec& image : frame.plan.images) image.transient = false;
  for_each_attachment(frame.plan, [&](Attachment& each) { keep_in_memory(frame.plan, each); });
  std::erase_if(frame.checks.claims, [](const Check& check) {
    return std::holds_alternative<KeepsBitsOnChip>(check.claim);
  });
}

}  // namespace tileproof::explain
