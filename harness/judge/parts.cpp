#include "judge/parts.h"

#include <algorithm>
#include <set>

#include "base/visit.h"
#include "plan/link.h"
#include "plan/multiview.h"
#include "reference/render.h"

namespace tileproof {
namespace {

template <class Planes>
bool meet(const Planes& some, const std::vector<int>& others) {
  return std::ranges::find_first_of(some, others) != some.end();
}

void unite(std::vector<int>& planes, const std::vector<int>& more) {
  std::set<int> all(planes.begin(), planes.end());
  all.insert(more.begin(), more.end());
  planes.assign(all.begin(), all.end());
}

std::vector<int> textures_of(const Plan& plan, const Step& step) {
  std::vector<int> planes;
  for (const Draw* draw : step.draws()) unite(planes, plan.textures_of(*draw));
  return planes;
}

// The same level and aspect of its image, some layers on.
int plane_beyond(const Plan& plan, int plane, int layers) {
  if (layers == 0) return plane;
  return plane + layers * (has_two_aspects(plan.images[plan.planes()[plane].image].format) ? 2 : 1);
}

std::vector<int> in_every_view(const Plan& plan, const Pass& pass, const std::vector<int>& planes) {
  std::vector<int> all;
  for (const int index : pass.view_indices()) {
    for (const int plane : planes) all.push_back(plane_beyond(plan, plane, index));
  }
  return all;
}

// A part of a multiview pass is first made as if for view index 0.
PartsOfStage for_each_view(const Plan& plan, const PartsOfStage& stage) {
  PartsOfStage parts;
  for (const Part& part : stage) {
    const auto* pass = std::get_if<Pass>(&plan.operations[part.last_operation]);
    if (!pass || pass->view_mask == 0) {
      parts.push_back(part);
      continue;
    }
    for (const int index : pass->view_indices()) {
      Part& own = parts.emplace_back(part);
      own.of_one_view = std::make_shared<const Plan>(as_seen_by(plan, part.last_operation, index));
      for (int& plane : own.planes) plane = plane_beyond(plan, plane, index);
      if (auto* resolve = std::get_if<Part::Resolving>(&own.work)) {
        own.sources = {resolve->from = plane_beyond(plan, resolve->from, index)};
        resolve->to = own.planes[0];
      }
    }
  }
  return parts;
}

class Division {
 public:
  Division(const Plan& plan, const std::vector<std::string>& checkpoints)
      : plan_(plan), checkpoints_(checkpoints) {}

  std::vector<PartsOfStage> stages() {
    for (; operation_ < plan_.operations.size(); ++operation_) {
      match(
          plan_.operations[operation_], [&](const Pass& pass) { divide(pass); },
          [&](const Copy& copy) { add_transfer(copy, [&](int, int) { return &copy; }); },
          [&](const Blit& blit) { add_transfer(blit, [&](int, int) { return &blit; }); },
          [&](const Resolve& resolve) {
            add_transfer(resolve, [&](int from, int to) {
              return Part::Resolving{from, to, std::nullopt,
                                     usual_resolve_mode(plan_.format_of(resolve.from)),
                                     resolve.region};
            });
          },
          [&](const Dispatch& dispatch) {
            const std::vector written{plan_.plane_written_by(dispatch)};
            add({.work = &dispatch,
                 .step = dispatch.name,
                 .planes = written,
                 .sources = plan_.textures_of(dispatch)},
                written);
          });
    }
    for (PartsOfStage& stage : stages_) stage = for_each_view(plan_, stage);
    return std::move(stages_);
  }

 private:
  // `at_stake` is what would spoil the stage's earlier parts if this one joined it.
  void add(Part part, const std::vector<int>& at_stake) {
    std::ranges::copy(own_changes_, std::inserter(changed_, changed_.end()));
    if (stages_.empty() || meet(changed_, at_stake)) {
      stages_.emplace_back();
      changed_.clear();
    }
    part.first_operation = part.last_operation = operation_;
    part.end_step = steps_;
    own_changes_ = part.planes;
    open_pass_ = nullptr;
    stages_.back().push_back(std::move(part));
  }

  // A part for each layer. They must share a stage, as one rendering does them all.
  template <class MakeWork>
  void add_transfer(const ViewTransfer& transfer, MakeWork make_work) {
    std::vector<int> targets(transfer.layers);
    for (int layer = 0; layer < transfer.layers; ++layer)
      targets[layer] = plan_.plane_of(transfer.to, layer);
    for (int layer = 0; layer < transfer.layers; ++layer) {
      const int from = plan_.plane_of(transfer.from, layer);
      add({.work = make_work(from, targets[layer]),
           .step = transfer.name,
           .planes = {targets[layer]},
           .sources = {from}},
          layer == 0 ? targets : std::vector<int>{});
    }
  }

  bool is_uniform(const Pass& pass) const {
    return std::ranges::all_of(pass.steps, [&](const Step& step) {
      return plan_.samples_of(pass, step) == open_samples_;
    });
  }

  // Whether the reference can go on from the last step to this one without the device's images.
  bool continues(const Pass& pass, const Step& step) const {
    if (!open_pass_ || plan_.samples_of(pass, step) != open_samples_) return false;
    if (reads_any_sample(step)) return false;
    if (&pass == open_pass_) return true;
    if (pass.view_mask || open_pass_->view_mask) return false;
    const auto samples_own = [&](const Step& each) {
      return meet(textures_of(plan_, each), own_changes_);
    };
    const Part& open = stages_.back().back();
    const std::vector<int> planes = plan_.planes_of(pass);
    return plan_.size_of(pass) == plan_.size_of(*open_pass_) && is_uniform(pass) &&
           is_uniform(*open_pass_) && !meet(changed_, planes) && !meet(open.sources, planes) &&
           std::ranges::none_of(pass.steps, samples_own);
  }

  void divide(const Pass& pass) {
    for (const Step& step : pass.steps) {
      add_step(pass, step);
      open_pass_ = std::ranges::count(checkpoints_, step.name) ? nullptr : &pass;
      open_samples_ = plan_.samples_of(pass, step);
      for (const auto [from, to, mode] : step.resolves) {
        for (int aspect = 0; aspect <= has_stencil(plan_.format_of(from)); ++aspect) {
          const Part::Resolving work{plan_.plane_of(from) + aspect, plan_.plane_of(to) + aspect,
                                     plan_.area_of(pass), mode};
          add({.work = work, .step = step.name, .planes = {work.to}, .sources = {work.from}}, {});
          own_changes_ = in_every_view(plan_, pass, own_changes_);
        }
      }
    }
  }

  void add_step(const Pass& pass, const Step& step) {
    const std::vector<int> planes = reference::planes_drawn(plan_, pass, step);
    std::vector<int> changes = planes;
    for (const int input : step.inputs) {
      if (input != kUnused && pass.resolves_into(input)) std::erase(changes, plan_.plane_of(input));
    }
    changes = in_every_view(plan_, pass, changes);
    if (!continues(pass, step)) {
      // A pass that is cut short keeps its loads and resolves, so it is all at stake from its
      // start.
      add({.work = Part::Steps{steps_}},
          &step == pass.steps.data() ? plan_.planes_of(pass) : changes);
    }
    Part& part = stages_.back().back();
    part.end_step = std::get<Part::Steps>(part.work).end = ++steps_;
    part.step = step.name;
    part.last_operation = operation_;
    unite(part.planes, planes);
    unite(part.sources, textures_of(plan_, step));
    // It is also judged by a resolve that it only reads, so no later part may overwrite that.
    unite(own_changes_, in_every_view(plan_, pass, planes));
  }

  const Plan& plan_;
  const std::vector<std::string>& checkpoints_;
  std::vector<PartsOfStage> stages_;
  size_t operation_ = 0;
  size_t steps_ = 0;
  std::set<int> changed_;            // By the last stage's parts before its last.
  std::vector<int> own_changes_;     // By its last part.
  const Pass* open_pass_ = nullptr;  // Set while the last part can take more steps.
  int open_samples_ = 0;
};

}  // namespace

std::vector<int> discarded_by(const Plan& plan, size_t operation) {
  std::vector<int> planes;
  const auto* pass = std::get_if<Pass>(&plan.operations[operation]);
  for (size_t i = 0; pass && i < pass->attachments.size(); ++i) {
    const Attachment& each = pass->attachments[i];
    if (each.store != Store::dont_care || !plan.uses(*pass, each.view)) continue;
    for (const int index : pass->view_indices()) planes.push_back(plan.plane_of(each.view, index));
  }
  return planes;
}

std::vector<PartsOfStage> stages_of(const Plan& plan, const std::vector<std::string>& checkpoints) {
  return Division(plan, checkpoints).stages();
}

}  // namespace tileproof
