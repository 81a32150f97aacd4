#include "gpu/scope.h"

#include <algorithm>

namespace tileproof::gpu {
namespace {

bool attaches(const Plan& plan, const Step& step, int attachment) {
  return attachment < plan.color_count() ? step.writes(attachment) : step.has_depth;
}

bool step_reads(const Plan& plan, const Step& step, int attachment) {
  return step.reads(attachment) || (attachment == plan.depth() && step.reads_depth);
}

bool resolves_in(const Plan& plan, const Pass& pass, int attachment) {
  return plan.attachments[attachment].resolve == Resolve::in_pass && &pass == &plan.passes.back();
}

std::vector<Scope> split_step(const Plan& plan, const Pass& pass, const Step& step) {
  const Scope blank{&plan, &pass, {{&step, {}}}, std::vector<std::optional<Ops>>(pass.ops.size())};
  // The first instance performs the load operations, which a copy must come after.
  std::vector<Scope> scopes{blank};
  for (const Command& command : step.commands) {
    std::vector<int> copies;
    const auto* draw = std::get_if<Draw>(&command);
    for (int i = 0; draw && reads_inputs(draw->program) && i < plan.attachment_count(); ++i) {
      if (attaches(plan, step, i) && step_reads(plan, step, i)) copies.push_back(i);
    }
    if (!copies.empty()) {
      const bool needs_no_load =
          &command == &step.commands.front() && &step != &pass.steps.front() &&
          std::ranges::all_of(copies, [&](int i) { return attaches(plan, pass.steps.front(), i); });
      if (!needs_no_load) scopes.push_back(blank);
      scopes.back().copies = copies;
    }
    auto& commands = scopes.back().subpasses[0].commands;
    commands = {commands.empty() ? &command : commands.data(), commands.size() + 1};
  }
  return scopes;
}

}  // namespace

bool Scope::reads(int attachment) const {
  return std::ranges::any_of(
      subpasses, [&](const Subpass& each) { return step_reads(*plan, *each.step, attachment); });
}

bool Scope::is_resolving(int attachment) const { return std::ranges::count(resolves, attachment); }

bool Scope::is_copied(int attachment) const { return std::ranges::count(copies, attachment); }

std::vector<Scope> one_scope(const Plan& plan, const Pass& pass) {
  Scope scope{&plan, &pass};
  for (const Step& step : pass.steps) scope.subpasses.push_back({&step, step.commands});
  for (int i = 0; i < plan.attachment_count(); ++i) {
    scope.ops.push_back(plan.uses(pass, i) ? std::optional(pass.ops[i]) : std::nullopt);
    if (resolves_in(plan, pass, i)) scope.resolves.push_back(i);
  }
  return {scope};
}

std::vector<Scope> scope_for_each_step(const Plan& plan, const Pass& pass) {
  std::vector<Scope> scopes;
  for (const Step& step : pass.steps) {
    std::ranges::move(split_step(plan, pass, step), std::back_inserter(scopes));
  }
  for (int i = 0; i < plan.attachment_count(); ++i) {
    const Ops& wanted = pass.ops[i];
    Scope* last = nullptr;
    bool is_read_later = false;
    for (Scope& scope : scopes) {
      is_read_later |= scope.reads(i);
      if (!attaches(plan, *scope.subpasses[0].step, i)) continue;
      // NONE holds for every instance: it promises that the attachment is never touched.
      scope.ops[i] = wanted.store == Store::none
                         ? wanted
                         : Ops{last ? Load::load : wanted.load, Store::store, wanted.clear};
      last = &scope;
      is_read_later = false;
    }
    if (!last) continue;
    if (!is_read_later) last->ops[i]->store = wanted.store;
    if (resolves_in(plan, pass, i)) last->resolves.push_back(i);
  }
  return scopes;
}

}  // namespace tileproof::gpu
