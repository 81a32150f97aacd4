#pragma once

#include <span>

#include "plan/path.h"
#include "plan/plan.h"

namespace tileproof::gpu {

// One render pass instance of a plan.
struct Scope {
  struct Subpass {
    const Step* step;
    std::span<const Command> commands;
  };

  const Plan* plan;
  const Pass* pass;
  std::vector<Subpass> subpasses;
  std::vector<std::optional<Ops>> ops;  // By attachment; nothing for one that is not attached.
  std::vector<int> resolves;            // The attachments that it resolves.
  std::vector<int> copies;              // Copied before it begins, to be read in their place.

  bool is_attached(int attachment) const { return attachment != kUnused && ops[attachment]; }
  bool reads(int attachment) const;
  bool is_resolving(int attachment) const;
  bool is_copied(int attachment) const;
};

// The whole pass as one instance, for the paths that fetch.
std::vector<Scope> one_scope(const Plan& plan, const Pass& pass);
// An instance for each step, and another for each draw that reads its own target.
std::vector<Scope> scope_for_each_step(const Plan& plan, const Pass& pass);

// The instances that a path makes of a whole plan, and how it reads. These need no device.
std::vector<Scope> scopes_on(Path path, const Plan& plan);
bool reads_textures(Path path);

}  // namespace tileproof::gpu
