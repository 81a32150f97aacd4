#include "explore/discards.h"

#include "base/visit.h"

namespace tileproof::explore {
namespace {

// Whether anything but a pass's attachments and resolves has to do with the image.
bool is_needed_in_memory(const Plan& plan, int image) {
  const auto is_of_it = [&](int view) {
    return view != kUnused && plan.views[view].image == image;
  };
  const auto samples_it = [&](const Invocation* each) {
    return std::ranges::any_of(each->textures, is_of_it, &Texture::view);
  };
  const auto moves_it = [&](const Operation& operation) {
    return match(
        operation, [](const Pass&) { return false; },
        [&](const ViewTransfer& each) { return is_of_it(each.from) || is_of_it(each.to); },
        [&](const Dispatch& dispatch) { return is_of_it(dispatch.target); });
  };
  return std::ranges::any_of(plan.invocations(), samples_it) ||
         std::ranges::any_of(plan.operations, moves_it);
}

bool any_command(const Pass& pass, const auto& test) {
  return std::ranges::any_of(pass.steps, [&](const Step& step) {
    return std::ranges::any_of(step.commands,
                               [&](const Command& each) { return test(step, each); });
  });
}

bool is_resolved(const Plan& plan, const Pass& pass, int view) {
  return std::ranges::any_of(pass.steps, [&](const Step& step) {
    return std::ranges::any_of(step.resolves, [&](const StepResolve& resolve) {
      return plan.views[resolve.from].image == plan.views[view].image;
    });
  });
}

bool is_looked_at(const Plan& plan, const Pass& pass, int view) {
  const auto tests_it = [&](const Step&, const Command& command) {
    return match(
        command,
        [&](const Draw& draw) {
          return plan.views[view].is_stencil
                     ? draw.stencil.has_value()
                     : view == plan.depth_of(pass) && (draw.depth.test || draw.depth.bounds);
        },
        [](const ClearRect&) { return false; });
  };
  return is_resolved(plan, pass, view) || any_command(pass, tests_it) ||
         std::ranges::any_of(pass.steps, [&](const Step& step) { return plan.reads(step, view); });
}

// The last step's first output, which a resolve may stand in for.
bool is_shown(const Plan& plan, const Pass& pass, int view) {
  for (auto step = pass.steps.rbegin(); step != pass.steps.rend(); ++step) {
    const auto first =
        std::ranges::find_if(step->outputs, [](int each) { return each != kUnused; });
    if (first != step->outputs.end()) return *first == view && !is_resolved(plan, pass, view);
  }
  return true;
}

class StoreDropper {
 public:
  explicit StoreDropper(Sketch& sketch)
      : sketch_(sketch), plan_(sketch.plan()), passes_(plan_.passes()) {}

  void drop_all() {
    for (int image = 0; image < std::ssize(plan_.images); ++image) {
      if (sketch_.has(Feature::transient) && can_be_transient(image) && !sketch_.dice.one_in(6))
        make_transient(image);
    }
    for (size_t number = 0; number < passes_.size(); ++number) {
      for (Attachment& each : passes_[number]->attachments) drop(number, each);
    }
  }

 private:
  struct Use {
    Pass* pass;
    Attachment* attachment;
  };

  std::vector<Use> uses_of(int view, size_t first_pass = 0) const {
    std::vector<Use> uses;
    for (Pass* pass : std::span(passes_).subspan(first_pass)) {
      const auto found = std::ranges::find(pass->attachments, view, &Attachment::view);
      if (found != pass->attachments.end() && plan_.uses(*pass, view))
        uses.push_back({pass, &*found});
    }
    return uses;
  }

  std::vector<int> attached_views_of(int image) const {
    std::vector<int> views;
    for (int view = 0; view < std::ssize(plan_.views); ++view) {
      if (plan_.views[view].image == image && !uses_of(view).empty()) views.push_back(view);
    }
    return views;
  }

  bool can_be_transient(int image) const {
    const std::vector<int> views = attached_views_of(image);
    const auto stays_on_chip = [&](int view) {
      const std::vector<Use> uses = uses_of(view);
      return uses[0].attachment->starts_afresh() && !is_shown(plan_, *uses.back().pass, view) &&
             std::ranges::all_of(uses, [&](const Use& use) {
               return use.pass->area == uses[0].pass->area && use.attachment->load != Load::none;
             });
    };
    const bool has_lone_aspect =
        has_two_aspects(plan_.images[image].format) && sketch_.has(Feature::one_aspect);
    return !views.empty() && !has_lone_aspect && !is_needed_in_memory(plan_, image) &&
           std::ranges::all_of(views, stays_on_chip);
  }

  void make_transient(int image) {
    plan_.images[image].transient = true;
    for (const int view : attached_views_of(image))
      uses_of(view).back().attachment->store = Store::dont_care;
  }

  void drop(size_t number, Attachment& attachment) {
    const Pass& pass = *passes_[number];
    const int view = attachment.view;
    if (attachment.store != Store::store || !plan_.uses(pass, view) || is_shown(plan_, pass, view))
      return;
    const auto writes_it = [&](const Step& step, const Command& command) {
      return plan_.may_write(step, command, view);
    };
    if (attachment.load == Load::load && !any_command(pass, writes_it) &&
        sketch_.uses(Feature::load_store_none, 85)) {
      attachment.store = Store::none;
      if (!is_looked_at(plan_, pass, view) && !reads_depth(pass) && sketch_.dice.one_in(2))
        attachment.load = Load::none;
      return;
    }
    const std::vector<Use> later = uses_of(view, number + 1);
    const bool is_wanted_later = !later.empty() && (!later[0].attachment->starts_afresh() ||
                                                    later[0].pass->area != pass.area);
    if (!is_wanted_later && !is_needed_in_memory(plan_, plan_.views[view].image) &&
        sketch_.uses(Feature::store_dont_care))
      attachment.store = Store::dont_care;
  }

  static bool reads_depth(const Pass& pass) {
    return std::ranges::any_of(pass.steps, &Step::reads_depth);
  }

  Sketch& sketch_;
  Plan& plan_;
  std::vector<Pass*> passes_;
};

}  // namespace

void drop_unneeded_stores(Sketch& sketch) { StoreDropper(sketch).drop_all(); }

}  // namespace tileproof::explore
