#include "gpu/scope.h"
#include "plan/path_traits.h"

#include <algorithm>

namespace tileproof::gpu {
namespace {

// The attachments of its own step that a command reads.
std::vector<int> read_while_attached(const Plan& plan, const Pass& pass, const Step& step,
                                     const Command& command) {
  if (!reads_attachments(command)) return {};
  std::vector<int> views;
  for (const Attachment& each : pass.attachments) {
    if (plan.attaches(step, each.view) && plan.reads(step, each.view)) {
      views.push_back(each.view);
    }
  }
  return views;
}

// An instance for the step, and another for each draw that reads its own target.
void cut_at_reads(Scope blank, const Step& step, std::vector<Scope>& scopes) {
  const Plan& plan = *blank.plan;
  const Step& first_step = blank.pass->steps.front();
  blank.subpasses = {{&step}};
  // The first instance performs the load operations, which a copy must come after.
  scopes.push_back(blank);
  for (const Command& command : step.commands) {
    const std::vector<int> copies = read_while_attached(plan, *blank.pass, step, command);
    if (!copies.empty()) {
      const bool needs_no_load =
          &command == &step.commands.front() && &step != &first_step &&
          std::ranges::all_of(copies, [&](int view) { return plan.attaches(first_step, view); });
      if (!needs_no_load) scopes.push_back(blank);
      scopes.back().copies = copies;
    }
    auto& commands = scopes.back().subpasses[0].commands;
    commands = {commands.empty() ? &command : commands.data(), commands.size() + 1};
  }
  scopes.back().subpasses[0].resolves = step.resolves;
}

// Dynamic rendering resolves only as an instance ends, and has one sample count.
bool can_join(const Scope& scope, const Step& step) {
  const Plan& plan = *scope.plan;
  const auto disturbs = [&](const StepResolve& resolve) {
    return plan.attaches(step, resolve.from) || step.reads(resolve.to);
  };
  return plan.samples_of(*scope.pass, step) ==
             plan.samples_of(*scope.pass, *scope.subpasses[0].step) &&
         std::ranges::none_of(scope.resolves(), disturbs);
}

// Between the first instance to attach a view and the last, it is stored and loaded again.
void share_out(const Attachment& wanted, bool reads_textures, std::vector<Scope>& scopes) {
  Attachment* last = nullptr;
  bool has_contents = false;
  bool is_read_later = false;
  for (Scope& scope : scopes) {
    const Plan& plan = *scope.plan;
    is_read_later |= scope.reads(wanted.view);
    const auto attaches = [&](const Scope::Subpass& each) {
      return reads_textures ? plan.attaches(*each.step, wanted.view)
                            : plan.uses(*each.step, wanted.view);
    };
    if (std::ranges::any_of(scope.subpasses, attaches)) {
      last = &scope.attached.emplace_back(wanted);
      // NONE holds for every instance: it promises that the attachment is never touched.
      if (wanted.store != Store::none) {
        last->load = has_contents ? Load::load : wanted.load;
        last->store = Store::store;
      }
      has_contents = true;
      is_read_later = false;
    }
    has_contents |= std::ranges::count(scope.resolves(), wanted.view, &StepResolve::to) > 0;
  }
  if (last && !is_read_later) last->store = wanted.store;
}

}  // namespace

const Attachment* Scope::attachment(int view) const {
  const auto found = std::ranges::find(attached, view, &Attachment::view);
  return found == attached.end() ? nullptr : &*found;
}

bool Scope::reads(int view) const {
  return std::ranges::any_of(subpasses,
                             [&](const Subpass& each) { return plan->reads(*each.step, view); });
}

bool Scope::is_copied(int view) const { return std::ranges::count(copies, view) > 0; }

std::vector<StepResolve> Scope::resolves() const {
  std::vector<StepResolve> all;
  for (const Subpass& each : subpasses) std::ranges::copy(each.resolves, std::back_inserter(all));
  return all;
}

std::vector<Scope> scopes_on(Path path, const Plan& plan, const Pass& pass,
                             const Recording& recording) {
  const Scope blank{&plan, &pass, &recording};
  std::vector<Scope> scopes;
  for (const Step& step : pass.steps) {
    if (reads_textures(path)) {
      cut_at_reads(blank, step, scopes);
      continue;
    }
    if (scopes.empty() || (joins_steps(path) && !can_join(scopes.back(), step))) {
      scopes.push_back(blank);
    }
    scopes.back().subpasses.push_back({&step, step.commands, step.resolves});
  }
  for (const Attachment& each : pass.attachments) {
    share_out(each, reads_textures(path), scopes);
  }
  return scopes;
}

bool reads_textures(Path path) { return read_on(path) == Read::texture; }

}  // namespace tileproof::gpu
