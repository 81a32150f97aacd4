#include "explore/passes.h"

#include "explore/shaders.h"
#include "explore/steps.h"
#include "plan/additions.h"
#include "plan/validate.h"

namespace tileproof::explore {
namespace {

// Once a frame has so many, a step gets only one. Compiling is most of what a frame costs.
constexpr size_t kDrawsToSpare = 5;
constexpr size_t kMostImages = 24;

class PassMaker {
 public:
  PassMaker(Sketch& sketch, const Targets& targets, const PassOrder& order)
      : sketch_(sketch),
        dice_(sketch.dice),
        plan_(sketch.plan()),
        targets_(targets),
        order_(order),
        pass_(std::get<Pass>(plan_.operations.emplace_back(Pass{}))),
        colours_(targets.colours) {}

  void add_all() {
    add_attachments();
    const bool ends_by_reading = order_.is_last && !order_.is_simple &&
                                 (sketch_.has(Feature::transient) || sketch_.has(Feature::relay) ||
                                  sketch_.has(Feature::depth_read) || order_.shadow_map != kUnused);
    int count = order_.is_first && ends_by_reading ? 2 : 1;
    if (!order_.is_simple && sketch_.uses(Feature::subpasses, order_.is_first ? 90 : 50))
      count = sketch_.has(Feature::passes) ? dice_.pick({2, 2, 3}) : dice_.pick({2, 2, 3, 3, 4});
    for (int number = 0; number < count; ++number)
      add_step(order_.is_first && number == 0, ends_by_reading && number == count - 1, count == 1);
    if (order_.is_last && sketch_.has(Feature::after_resolve)) read_a_resolve();
    for (const Attachment& each : pass_.attachments) {
      // Depth that no pass has used, or that was on chip, is no picture.
      const bool is_known = is_color(plan_.format_of(each.view)) ||
                            (!pass_.on_chip_samples && pass_.view_indices()[0] == 0);
      if (is_known && plan_.uses(pass_, each.view)) note_picture(each.view);
    }
  }

 private:
  void note_picture(int view) {
    if (!std::ranges::count(sketch_.pictures, view)) sketch_.pictures.push_back(view);
  }

  void add_attachments() {
    pass_.view_mask = targets_.view_mask;
    pass_.area = targets_.area;
    if (pass_.area && !order_.is_first && dice_.one_in(3))
      pass_.area =
          dice_.one_in(2) ? std::nullopt : std::optional(dice_.part_of(whole(targets_.size)));
    if (!order_.is_simple && sketch_.has(Feature::on_chip))
      pass_.on_chip_samples = random_samples(sketch_);
    std::vector<int> aspects{targets_.depth, targets_.stencil};
    std::erase(aspects, kUnused);
    if (aspects.size() == 2 && sketch_.uses(Feature::one_aspect)) aspects = {dice_.pick(aspects)};
    if (!order_.is_last && !aspects.empty() && sketch_.uses(Feature::depth_only, 50)) {
      colours_.clear();
    } else if (!order_.is_first && dice_.one_in(3)) {
      if (colours_.size() > 2) colours_.erase(colours_.begin() + dice_.below(colours_.size()));
      if (sketch_.uses(Feature::remapping)) dice_.shuffle(colours_);
      if (dice_.one_in(3)) aspects.clear();
    }
    has_depth_ = !aspects.empty();
    for (const int view : colours_) pass_.attachments.push_back({view});
    for (const int view : aspects) pass_.attachments.push_back({view});
    if (!order_.is_first && sketch_.uses(Feature::load_store_none, 80))
      spared_ = dice_.pick(pass_.attachments).view;
  }

  // Each at the place of its attachment, unless the step remaps them.
  std::vector<int> slots_of(const std::vector<int>& views) {
    std::vector<int> slots = colours_;
    for (int& view : slots) view = std::ranges::count(views, view) ? view : kUnused;
    if (sketch_.uses(Feature::remapping)) {
      if (dice_.one_in(2)) std::erase(slots, kUnused);
      dice_.shuffle(slots);
    }
    while (!slots.empty() && slots.back() == kUnused) slots.pop_back();
    return slots;
  }

  // Not empty, unless they are.
  std::vector<int> some_of(std::vector<int> views, int percent) {
    if (views.empty()) return views;
    const int sure = dice_.pick(views);
    std::erase_if(views, [&](int view) { return view != sure && !dice_.percent(percent); });
    return views;
  }

  // A format that may be held more precisely has several readings, so a step takes only one such.
  // With one bit of alpha, no reading is wrong.
  std::vector<int> readable(std::vector<int> views) {
    dice_.shuffle(views);
    bool has_loose = false;
    std::erase_if(views, [&](int view) {
      const FormatInfo& format = info(plan_.format_of(view));
      return !format.held_exactly &&
             (format.channels[3].bits == 1 || std::exchange(has_loose, true));
    });
    return views;
  }

  bool is_real(int view) const { return !info(plan_.format_of(view)).is_integer(); }

  bool wire_to_fold(Step& step) {
    const std::vector<int> views = some_of(readable(colours_), 75);
    step.inputs = step.outputs = slots_of(views);
    if (views.size() > 1 && sketch_.uses(Feature::remapping, 30)) {
      const auto first = std::ranges::find(step.inputs, views[0]);
      std::iter_swap(first, std::ranges::find(step.inputs, views[1]));
    }
    return !views.empty();
  }

  std::optional<Work> wire_to_read_others(Step& step, bool is_sun) {
    step.reads_depth =
        !is_sun && plan_.depth_of(pass_) != kUnused && sketch_.uses(Feature::depth_read, 80);
    if (colours_.size() < 2 && !step.reads_depth) return {};
    const int output = sketch_.uses(Feature::remapping) ? dice_.pick(colours_) : colours_[0];
    std::vector<int> others = colours_;
    std::erase(others, output);
    step.outputs = {output};
    if (!others.empty() && is_real(output) && is_real(others[0]) &&
        !sketch_.has(Feature::phone_sized) &&
        (is_sun || sketch_.uses(Feature::relay, 85) || dice_.one_in(7))) {
      step.inputs = {kUnused, others[0]};
      return Work::relaying;
    }
    const bool is_generated = has_room_for_program(sketch_) && sketch_.uses(Feature::programs, 80);
    std::vector<int> inputs = some_of(readable(others), 85);
    if (inputs.empty() && !step.reads_depth) return {};
    if (is_generated) {
      std::erase_if(others, [&](int view) { return std::ranges::count(inputs, view) > 0; });
      others.push_back(output);
      step.outputs = slots_of(others);
    }
    step.inputs = slots_of(inputs);
    if (step.inputs.empty()) step.inputs = {kUnused};
    return is_generated ? Work::computing : Work::gathering;
  }

  Work wire(Step& step, bool is_first, bool must_read) {
    const bool has_no_colour =
        colours_.empty() || (has_depth_ && !must_read && sketch_.uses(Feature::depth_only, 35));
    step.has_depth = has_depth_ && (has_no_colour || is_first || !dice_.one_in(4));
    if (has_no_colour) return Work::painting;
    if (!must_read && !order_.is_simple && sketch_.uses(Feature::self_read, is_first ? 40 : 60) &&
        wire_to_fold(step)) {
      return has_room_for_program(sketch_) && sketch_.uses(Feature::programs) ? Work::computing
                                                                              : Work::folding;
    }
    if (must_read || (!is_first && dice_.percent(60))) {
      const std::optional<Work> work =
          wire_to_read_others(step, must_read && order_.shadow_map != kUnused);
      if (work) return *work;
    }
    step.inputs.clear();
    const bool takes_all = pass_.on_chip_samples || dice_.percent(is_first ? 85 : 40);
    step.outputs = slots_of(takes_all ? colours_ : some_of(colours_, 50));
    return sketch_.uses(Feature::empty_steps, 40) ? Work::nothing : Work::painting;
  }

  // Of the attachments that this step is the first to use. Returns those that it must cover.
  std::vector<int> choose_loads(const Step& step) {
    std::vector<int> undefined;
    for (Attachment& each : pass_.attachments) {
      const int view = each.view;
      const bool is_colour = is_color(plan_.format_of(view));
      if (pass_.on_chip_samples && !is_colour) each.store = Store::dont_care;
      if (plan_.uses(pass_, view) || !plan_.attaches(step, view) || view == spared_ ||
          (!is_colour && step.reads_depth))
        continue;
      const bool is_new = !std::ranges::count(sketch_.pictures, view);
      const bool may_load = is_colour || !pass_.on_chip_samples;
      if (may_load && (is_new ? sketch_.uses(Feature::load_contents) : !dice_.one_in(5))) {
        if (pass_.on_chip_samples) plan_.image_of(view).poison = Poison::flat;
        continue;
      }
      each.load = sketch_.uses(Feature::load_dont_care) ? Load::dont_care : Load::clear;
      if (is_colour && is_new && sketch_.uses(Feature::load_store_none, 25)) each.load = Load::none;
      if (each.load == Load::clear) {
        each.clear = random_clear_value(sketch_, view, step.inputs.empty());
      } else {
        undefined.push_back(view);
      }
    }
    return undefined;
  }

  void add_step(bool is_first, bool must_read, bool is_alone) {
    Step step;
    StepOrder order{.work = wire(step, is_first, must_read), .spared = spared_};
    step.name = plan_.unused_name(step.inputs.empty() ? "paint" : "read");
    order.undefined = choose_loads(step);
    if (plan_.invocations().size() < kDrawsToSpare)
      order.draws =
          is_first ? dice_.from(1, 3) + (is_alone && !order_.is_simple) : dice_.pick({1, 1, 2});
    if (must_read && !step.reads_depth) order.shadow_map = order_.shadow_map;
    pass_.steps.push_back(std::move(step));
    add_random_commands(sketch_, order);
    if (pass_.on_chip_samples) {
      for (const int view : colours_) sketch_.roughen(view);
    } else if (targets_.samples > 1 && sketch_.uses(Feature::resolve_in_pass, 70)) {
      add_resolves(pass_.steps.back());
    }
  }

  void add_resolves(Step& step) {
    std::vector<int> views = step.outputs;
    std::erase(views, kUnused);
    views = some_of(views, 60);
    const int depth = plan_.depth_of(pass_);
    if (depth != kUnused && step.has_depth && !step.reads_depth &&
        has_stencil(plan_.format_of(depth)) == (plan_.stencil_of(pass_) != kUnused) &&
        sketch_.uses(Feature::depth_resolve, 80))
      views.push_back(depth);
    for (const int from : views) {
      if (plan_.images.size() >= kMostImages) return;
      const Format format = plan_.format_of(from);
      const int to = add_random_image(sketch_, {.name = "resolved " + plan_.image_of(from).name,
                                                .format = format,
                                                .size = targets_.size,
                                                .layers = pass_.view_indices().back() + 1});
      const ResolveMode mode =
          is_depth(format) && !has_stencil(format)
              ? dice_.pick({ResolveMode::sample_zero, ResolveMode::min, ResolveMode::max})
              : usual_resolve_mode(format);
      step.resolves.push_back({from, to, mode});
      sketch_.roughen(to);
      if (is_color(format)) note_picture(to);
    }
  }

  void read_a_resolve() {
    if (colours_.size() + 2 > limits::kColourAttachments) return;
    std::vector<int> resolved;
    for (const Step& step : pass_.steps) {
      for (const StepResolve& each : step.resolves) {
        if (is_color(plan_.format_of(each.to)) && is_real(each.to)) resolved.push_back(each.to);
      }
    }
    if (resolved.empty()) return;
    sketch_.roughen(add_step_after_resolve(plan_, dice_.pick(resolved)));
    sketch_.finished_step = pass_.steps.back().name;
  }

  Sketch& sketch_;
  Dice& dice_;
  Plan& plan_;
  const Targets& targets_;
  const PassOrder& order_;
  Pass& pass_;
  std::vector<int> colours_;
  bool has_depth_ = false;
  std::optional<int> spared_;
};

}  // namespace

void add_random_pass(Sketch& sketch, const Targets& targets, const PassOrder& order) {
  PassMaker(sketch, targets, order).add_all();
}

}  // namespace tileproof::explore
