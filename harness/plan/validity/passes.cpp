// Attachments, steps and resolves.

#include <algorithm>
#include <set>

#include "base/visit.h"
#include "plan/multiview.h"
#include "plan/validity/parts.h"

namespace tileproof::validity {
namespace {

class PassRules {
 public:
  PassRules(const Plan& plan, const Pass& pass, Purpose purpose)
      : plan_(plan), pass_(pass), purpose_(purpose) {}

  void check() const {
    require(!pass_.steps.empty() && !pass_.attachments.empty(),
            "a pass needs a step and an attachment");
    within("the pass of step", pass_.steps[0].name, [&] { check_attachments(); });
    for (const Step& step : pass_.steps) within("step", step.name, [&] { check_wiring(step); });
    for (const Step& step : pass_.steps) within("step", step.name, [&] { check_work(step); });
    for (const Attachment& attachment : pass_.attachments) {
      within("attachment", plan_.views[attachment.view].name, [&] { check_ops(attachment); });
    }
    if (pass_.on_chip_samples) within("step", pass_.steps[0].name, [&] { check_on_chip(); });
  }

 private:
  bool lacks_an_aspect() const {
    const int view = plan_.depth_or_stencil_of(pass_);
    return view != kUnused && has_two_aspects(plan_.image_of(view).format) &&
           (plan_.depth_of(pass_) == kUnused || plan_.stencil_of(pass_) == kUnused);
  }

  void check_attachments() const {
    std::set<int> planes;
    for (const Attachment& attachment : pass_.attachments) {
      require_view(plan_, attachment.view);
      const View& view = plan_.views[attachment.view];
      const auto attaches = [&](const Step& step) { return step.writes(attachment.view); };
      require(!view.format ||
                  (purpose_ == Purpose::rendering && std::ranges::none_of(pass_.steps, attaches)),
              "{} has another format than its image, so only a mistake may read it", view.name);
      require(planes.insert(plan_.plane_of(attachment.view)).second, "{} is attached twice",
              view.name);
      require(plan_.size_of(attachment.view) == plan_.size_of(pass_),
              "{} differs in size from the first attachment", view.name);
    }
    const size_t colours = plan_.colours_of(pass_).size();
    require(colours <= limits::kColourAttachments, "it can have up to {} colour attachments",
            limits::kColourAttachments);
    const int depth = plan_.depth_of(pass_);
    const int stencil = plan_.stencil_of(pass_);
    require(pass_.attachments.size() - colours == size_t{depth != kUnused} + (stencil != kUnused) &&
                (depth == kUnused || stencil == kUnused ||
                 (has_stencil(plan_.format_of(depth)) &&
                  plan_.plane_of(stencil) == plan_.plane_of(depth) + 1)),
            "it can have one depth attachment, and with it the stencil of the same image");
    require(!lacks_an_aspect() || (!plan_.image_of(plan_.depth_or_stencil_of(pass_)).transient &&
                                   !pass_.on_chip_samples),
            "depth and stencil go together if they are transient, or multisampled on chip");
    require(whole(plan_.size_of(pass_)).contains(plan_.area_of(pass_)),
            "its render area must lie within its attachments");
  }

  void check_colour_list(const std::vector<int>& views, std::string_view what) const {
    require(views.size() <= limits::kColourAttachments, "it can have up to {} {}",
            limits::kColourAttachments, what);
    for (const int view : views) {
      if (view == kUnused) continue;
      require(pass_.attachment(view) && is_color(plan_.format_of(view)) &&
                  std::ranges::count(views, view) == 1,
              "its {} must be different colour attachments of its pass", what);
    }
  }

  void check_wiring(const Step& step) const {
    check_colour_list(step.outputs, "outputs");
    check_colour_list(step.inputs, "inputs");
    require(step.outputs.empty() ? step.has_depth : step.outputs.back() != kUnused,
            "its outputs must end in a view, or else it must have depth");
    require((!step.has_depth || plan_.depth_or_stencil_of(pass_) != kUnused) &&
                (!step.reads_depth || plan_.depth_of(pass_) != kUnused),
            "it uses depth, and its pass has none");
    const int samples = pass_.on_chip_samples ? 1 : plan_.samples_of(pass_, step);
    for (const Attachment& attachment : pass_.attachments) {
      require(
          !plan_.uses(step, attachment.view) || plan_.image_of(attachment.view).samples == samples,
          "{} must have {} samples, like the rest", plan_.views[attachment.view].name, samples);
    }
    for (const StepResolve& resolve : step.resolves) {
      require_view(plan_, resolve.from);
      require_view(plan_, resolve.to);
    }
  }

  void check_work(const Step& step) const {
    for (const Command& command : step.commands) {
      within("command", std::to_string(&command - step.commands.data()), [&] {
        match(
            command, [&](const Draw& draw) { check_draw(plan_, pass_, step, draw, purpose_); },
            [&](const ClearRect& clear) { check_clear(step, clear); });
        for (const int view : {plan_.depth_of(pass_), plan_.stencil_of(pass_)}) {
          require(!step.reads_depth || view == kUnused || !plan_.may_write(step, command, view),
                  "it writes depth or stencil in a step that reads depth");
        }
      });
    }
    for (const StepResolve& resolve : step.resolves) {
      within("the resolve of", plan_.views[resolve.from].name,
             [&] { check_resolve(step, resolve); });
    }
  }

  void check_clear(const Step& step, const ClearRect& clear) const {
    require(pass_.attachment(clear.view) && plan_.attaches(step, clear.view),
            "it clears a view that the step does not draw to");
    require(plan_.area_of(pass_).contains(clear.area), "it must lie within the render area");
    require_clear_value(plan_.format_of(clear.view), clear.value);
  }

  void check_resolve(const Step& step, const StepResolve& resolve) const {
    const auto [from, to, mode] = resolve;
    require(pass_.attachment(from) && plan_.attaches(step, from) && !plan_.views[from].is_stencil &&
                plan_.image_of(from).samples > 1,
            "it must be a multisampled output of the step, or its depth");
    require(std::ranges::count(step.resolves, from, &StepResolve::from) == 1,
            "a step can resolve it once");
    const Format format = plan_.format_of(from);
    require(plan_.format_of(to) == format && !plan_.views[to].format &&
                plan_.size_of(to) == plan_.size_of(from) && plan_.image_of(to).samples == 1,
            "its target must have the same format and size, and one sample");
    const bool has_choice = is_depth(format) && !has_stencil(format);
    require(has_choice ? mode != ResolveMode::average : mode == usual_resolve_mode(format),
            "{} cannot be resolved in the mode {}", info(format).name, name_of(mode));
    require(is_color(format) || !step.reads_depth, "the step has depth only for reading");
    require(is_color(format) || !lacks_an_aspect(), "its stencil must be attached too");
    const auto is_target = [&](int view) { return plan_.plane_of(view) == plan_.plane_of(to); };
    for (const Attachment& attachment : pass_.attachments) {
      require(attachment.view == to || !is_target(attachment.view),
              "its target is attached through another view");
    }
    for (const Step& other : pass_.steps) {
      require(!other.writes(to) && (&other > &step || !other.reads(to)),
              "the pass may only read its target, and only in later steps");
      for (const StepResolve& each : other.resolves) {
        require(&each == &resolve || !is_target(each.to), "its target is resolved into twice");
      }
    }
    if (const Attachment* listed = pass_.attachment(to)) {
      require(
          listed->load == Load::dont_care && listed->store != Store::none && plan_.uses(pass_, to),
          "list its target among the attachments only if a later step reads it, and then with "
          "the load operation dont_care and any store operation but none");
    }
  }

  void check_ops(const Attachment& attachment) const {
    const int view = attachment.view;
    require_clear_value(plan_.format_of(view), attachment.clear);
    const auto first =
        std::ranges::find_if(pass_.steps, [&](const Step& step) { return plan_.uses(step, view); });
    if (first == pass_.steps.end() || pass_.resolves_into(view)) return;
    const bool is_read_only =
        !plan_.attaches(*first, view) || (!is_color(plan_.format_of(view)) && first->reads_depth);
    require(!is_read_only || attachment.load == Load::load,
            "the first step to use it only reads it, so it must be loaded");
    if (attachment.store != Store::none) return;
    require(attachment.load == Load::load || attachment.load == Load::none,
            "the store operation none needs the load operation load or none");
    for (const Step& step : pass_.steps) {
      for (const Command& command : step.commands) {
        require(!plan_.may_write(step, command, view),
                "it is written, so its store operation cannot be none");
      }
      const int resolved = plan_.views[view].is_stencil ? plan_.depth_of(pass_) : view;
      const bool is_read = plan_.reads(step, view) ||
                           std::ranges::count(step.resolves, resolved, &StepResolve::from) > 0;
      require(!is_read || attachment.load == Load::load, "it is read, so it must be loaded");
    }
  }

  // More would show where a path ends one render pass instance and begins the next.
  void check_on_chip() const {
    const int samples = *pass_.on_chip_samples;
    require(samples == 2 || samples == 4 || samples == 8, "it can have 2, 4 or 8 samples on chip");
    const Step& step = pass_.steps[0];
    require(plan_.depth_or_stencil_of(pass_) == plan_.depth_of(pass_),
            "a pass that multisamples on chip has no stencil without depth");
    require(pass_.steps.size() == 1 && step.inputs.empty() && !step.reads_depth,
            "a pass that multisamples on chip has one step, which reads no attachment");
    for (const Attachment& attachment : pass_.attachments) {
      const bool is_colour = is_color(plan_.format_of(attachment.view));
      require(plan_.uses(step, attachment.view) && attachment.load != Load::none &&
                  attachment.store == (is_colour ? Store::store : Store::dont_care),
              "a pass that multisamples on chip uses every attachment, and stores only colour");
    }
  }

  const Plan& plan_;
  const Pass& pass_;
  Purpose purpose_;
};

}  // namespace

void check_pass(const Plan& plan, const Pass& pass, Purpose purpose) {
  PassRules(plan, pass, purpose).check();
}

void check_multiview(const Plan& plan, size_t operation, Purpose purpose) {
  const auto check_view_index = [&](int index) {
    const Plan seen = as_seen_by(plan, operation, index);
    check_pass(seen, std::get<Pass>(seen.operations[operation]), purpose);
  };
  check_view_index(0);
  const Pass& pass = std::get<Pass>(plan.operations[operation]);
  const int last = pass.view_indices().back();
  within("the pass of step", pass.steps[0].name, [&] {
    require(pass.view_mask < 1 << limits::kViewIndices, "it can have up to {} view indices",
            limits::kViewIndices);
    std::set<int> views;
    for (const Attachment& each : pass.attachments) views.insert(each.view);
    for (const Step& step : pass.steps) {
      for (const StepResolve& resolve : step.resolves) views.insert(resolve.to);
    }
    std::set<int> planes;
    for (const int view : views) {
      require(plan.views[view].layer + last < plan.image_of(view).layers,
              "{} has no layer for view index {}", plan.views[view].name, last);
      for (int index = 0; index <= last; ++index) {
        require(planes.insert(plan.plane_of(view, index)).second, "{} shares a layer with another",
                plan.views[view].name);
      }
    }
    for (const Step& step : pass.steps) {
      for (const Draw* draw : step.draws()) {
        const auto is_attached = [&](int plane) { return planes.contains(plane); };
        require(std::ranges::none_of(plan.textures_of(*draw), is_attached),
                "a texture lies among the layers of an attachment");
      }
    }
  });
  // A layer that the mask skips still has its attachment's layout, in both aspects.
  for (int index = 1; index <= last; ++index) check_view_index(index);
}

}  // namespace tileproof::validity
