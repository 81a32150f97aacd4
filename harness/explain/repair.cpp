#include "explain/repair.h"

#include <algorithm>
#include <set>

#include "base/visit.h"
#include "explain/plain.h"
#include "plan/budget.h"
#include "plan/traits.h"
#include "plan/validate.h"

namespace tileproof::explain {
namespace {

// Takes from a plan what was dropped, and mends what that leaves open.
class Mender {
 public:
  explicit Mender(Plan& plan) : plan_(plan) {}

  void run() {
    for (View& view : plan_.views) {
      if (plan_.images[view.image].name.empty()) drop(view);
    }
    std::erase_if(plan_.operations, [&](Operation& operation) { return !can_stay(operation); });
  }

 private:
  bool is_gone(int view) const { return view != kUnused && plan_.views[view].name.empty(); }

  bool lacks_a_texture(const Invocation& invocation) const {
    return std::ranges::any_of(invocation.textures, [&](auto& each) { return is_gone(each.view); });
  }

  bool can_stay(Operation& operation) {
    return match(
        operation, [&](Pass& pass) { return mend(pass); },
        [&](Resolve& resolve) {
          return !is_gone(resolve.from) && !is_gone(resolve.to) &&
                 plan_.image_of(resolve.from).samples > 1;
        },
        [&](ViewTransfer& transfer) { return !is_gone(transfer.from) && !is_gone(transfer.to); },
        [&](Dispatch& dispatch) {
          return !lacks_a_texture(dispatch) && !is_gone(dispatch.target);
        });
  }

  bool mend(Pass& pass) {
    std::erase_if(pass.attachments, [&](const Attachment& each) { return is_gone(each.view); });
    if (pass.attachments.empty()) return false;
    std::erase_if(pass.steps, [&](Step& step) { return step.name.empty() || !mend(pass, step); });
    // The target of a resolve is listed only for a step that reads it.
    std::erase_if(pass.attachments, [&](const Attachment& each) {
      return pass.resolves_into(each.view) && !plan_.uses(pass, each.view);
    });
    for (Attachment& each : pass.attachments) mend(pass, each);
    return !pass.steps.empty();
  }

  void mend(const Pass& pass, Attachment& each) const {
    const auto first = std::ranges::find_if(
        pass.steps, [&](const Step& step) { return plan_.uses(step, each.view); });
    if (first == pass.steps.end() || pass.resolves_into(each.view)) return;
    if (!plan_.attaches(*first, each.view) ||
        (first->reads_depth && !is_color(plan_.format_of(each.view)))) {
      each.load = Load::load;
    }
    if (each.store == Store::none && each.load != Load::load && each.load != Load::none)
      each.store = Store::store;
  }

  // Plain programs close ranks, so that no gap appears that the frame did not have.
  void mend_wiring(Step& step) const {
    const std::vector<Draw*> draws = step.draws();
    const bool closes =
        std::ranges::all_of(draws, [](const Draw* draw) { return is_plain(*draw); });
    for (size_t location = step.outputs.size(); location-- > 0;) {
      if (!is_gone(step.outputs[location])) continue;
      step.outputs[location] = kUnused;
      if (!closes) continue;
      step.outputs.erase(step.outputs.begin() + location);
      for (Draw* draw : draws) {
        if (location < draw->targets.size()) draw->targets.erase(draw->targets.begin() + location);
      }
    }
    while (!step.outputs.empty() && step.outputs.back() == kUnused) step.outputs.pop_back();
    if (closes) std::erase_if(step.inputs, [&](int view) { return is_gone(view); });
    std::ranges::replace_if(step.inputs, [&](int view) { return is_gone(view); }, kUnused);
    if (std::ranges::count(step.inputs, kUnused) == std::ssize(step.inputs))
      step.inputs.assign(step.reads_depth ? std::max<size_t>(step.inputs.size(), 1) : 0, kUnused);
  }

  bool mend(const Pass& pass, Step& step) {
    step.has_depth &= plan_.depth_or_stencil_of(pass) != kUnused;
    step.reads_depth &= plan_.depth_of(pass) != kUnused;
    mend_wiring(step);
    const auto draws_to = [&](int view) {
      return view != kUnused && pass.attachment(view) && plan_.attaches(step, view);
    };
    std::erase_if(step.commands, [&](Command& command) {
      return match(
          command,
          [&](Draw& draw) {
            mend(pass, step, draw);
            return false;
          },
          [&](ClearRect& clear) {
            clear.area = overlap_of(clear.area, plan_.area_of(pass));
            return !draws_to(clear.view) || clear.area.width == 0;
          });
    });
    std::erase_if(step.resolves, [&](const StepResolve& each) {
      return !draws_to(each.from) || is_gone(each.to) || plan_.image_of(each.from).samples == 1;
    });
    for (StepResolve& each : step.resolves) {
      const Format format = plan_.format_of(each.from);
      if (!is_depth(format) || has_stencil(format)) each.mode = usual_resolve_mode(format);
    }
    return !step.outputs.empty() || step.has_depth;
  }

  void mend(const Pass& pass, const Step& step, Draw& draw) const {
    if (!step.has_depth || plan_.depth_of(pass) == kUnused) draw.depth = {};
    if (!step.has_depth || plan_.stencil_of(pass) == kUnused) draw.stencil.reset();
    if (!draw.stencil) draw.back_stencil.reset();
    if (lacks_a_texture(draw)) draw.textures.clear();
    if (draw.scissor) draw.scissor = overlap_of(*draw.scissor, plan_.area_of(pass));
    draw.alpha_to_coverage &= !step.outputs.empty() && step.outputs[0] != kUnused;
    draw.targets.resize(std::min(draw.targets.size(), step.outputs.size()));
    for (size_t location = 0; location < draw.targets.size(); ++location) {
      const int view = step.outputs[location];
      if (view == kUnused) draw.targets[location] = {};
      if (view != kUnused && info(plan_.format_of(view)).is_integer())
        draw.targets[location] = {draw.targets[location].mask};
    }
  }

  Plan& plan_;
};

void for_each_view_named(Plan& plan, const std::function<void(int&)>& visit) {
  const auto visit_used = [&](int& view) {
    if (view != kUnused) visit(view);
  };
  for_each_attachment(plan, [&](Attachment& each) { visit(each.view); });
  for_each_invocation(plan, [&](Invocation& each) {
    for (Texture& texture : each.textures) visit(texture.view);
  });
  for_each_step(plan, [&](Pass&, Step& step) {
    std::ranges::for_each(step.outputs, visit_used);
    std::ranges::for_each(step.inputs, visit_used);
    for (StepResolve& each : step.resolves) {
      visit(each.from);
      visit(each.to);
    }
    for (Command& command : step.commands) {
      if (auto* clear = std::get_if<ClearRect>(&command)) visit(clear->view);
    }
  });
  for (Operation& operation : plan.operations) {
    if (auto* dispatch = std::get_if<Dispatch>(&operation)) visit_used(dispatch->target);
    ViewTransfer* transfer = transfer_in(operation);
    if (!transfer) continue;
    visit(transfer->from);
    visit(transfer->to);
  }
}

// Keeps the items with these indices, and gives each one's new index, or kUnused.
template <class Item>
std::function<int(int)> keep_only(std::vector<Item>& items, const std::set<int>& indices) {
  std::vector<int> moved(items.size(), kUnused);
  std::vector<Item> kept;
  for (const int index : indices) {
    if (index == kUnused) continue;
    moved[index] = static_cast<int>(kept.size());
    kept.push_back(std::move(items[index]));
  }
  items = std::move(kept);
  return [moved](int index) { return index == kUnused ? kUnused : moved[index]; };
}

void renumber_checks(Checks& checks, const std::function<int(int)>& moved) {
  const auto is_lost = [&](int& view) { return (view = moved(view)) == kUnused; };
  std::erase_if(checks.lanes, [&](FieldLane& lane) {
    auto lost = std::ranges::count_if(lane.parts, is_lost, &FieldLane::Part::view);
    for (FieldLane::Condition& condition : lane.when)
      lost += std::ranges::count_if(condition.parts, is_lost, &FieldLane::Part::view);
    return lost > 0;
  });
  std::erase_if(checks.likenesses,
                [&](Likeness& each) { return is_lost(each.view) || is_lost(each.original); });
  std::erase_if(checks.packed_views, is_lost);
  std::erase_if(checks.before_storage, is_lost);
  checks.light = moved(checks.light);
}

void drop_idle_images(Frame& frame) {
  Plan& plan = frame.plan;
  std::set<int> images;
  for_each_view_named(plan, [&](int& view) { images.insert(plan.views[view].image); });
  std::set<int> views;
  for (int view = 0; view < std::ssize(plan.views); ++view) {
    if (!plan.views[view].name.empty() && images.contains(plan.views[view].image))
      views.insert(view);
  }
  const auto moved_view = keep_only(plan.views, views);
  for_each_view_named(plan, [&](int& view) { view = moved_view(view); });
  renumber_checks(frame.checks, moved_view);
  const auto moved_image = keep_only(plan.images, images);
  for (View& view : plan.views) view.image = moved_image(view.image);
}

void drop_idle_buffers_and_queries(Plan& plan) {
  std::set<int> buffers;
  std::set<int> queries;
  for_each_invocation(plan, [&](Invocation& each) { buffers.insert(each.buffer); });
  for_each_draw(plan, [&](Draw& draw) { queries.insert(draw.query); });
  const auto moved_buffer = keep_only(plan.buffers, buffers);
  const auto moved_query = keep_only(plan.queries, queries);
  for_each_invocation(plan, [&](Invocation& each) { each.buffer = moved_buffer(each.buffer); });
  for_each_draw(plan, [&](Draw& draw) { draw.query = moved_query(draw.query); });
}

void forget_lost_steps(Frame& frame) {
  const std::vector<std::string> names = frame.plan.step_names();
  const auto is_lost = [&](const std::string& name) {
    return !name.empty() && !std::ranges::count(names, name);
  };
  Checks& checks = frame.checks;
  for (auto* list : {&checks.checkpoints, &frame.recording.unmerged_steps,
                     &frame.recording.steps_with_location_gaps}) {
    std::erase_if(*list, is_lost);
  }
  std::erase_if(checks.lanes, [&](const FieldLane& lane) { return is_lost(lane.from); });
  for (FieldLane& lane : checks.lanes) {
    if (is_lost(lane.until)) lane.until.clear();
  }
}

// Only the programs of a packed G-buffer have fields.
void forget_fields(Frame& frame) {
  const auto packs = [](const Draw& draw) { return draw.program.meaning().packing.has_value(); };
  if (any_draw(frame.plan, packs) || !frame.checks.claims.empty()) return;
  frame.checks = {.checkpoints = frame.checks.checkpoints};
}

}  // namespace

std::optional<Frame> repaired(const Frame& frame, const Edit& edit, const Layout* users_layout) {
  try {
    Frame result = frame;
    edit(result);
    Mender(result.plan).run();
    // So that what was all there is to a frame can be tested too.
    if (result.plan.operations.empty())
      result = {plainest_frame(frame.path).plan, result.path, result.recording};
    forget_lost_steps(result);
    relink(result, users_layout);
    forget_fields(result);
    // A claim's plan must keep images like the frame's.
    if (plans_of(result).size() == 1) {
      drop_idle_images(result);
      drop_idle_buffers_and_queries(result.plan);
    }
    validate(result);
    require_within_budget(result);
    return result;
  } catch (const std::logic_error&) {
    return std::nullopt;
  }
}

}  // namespace tileproof::explain
