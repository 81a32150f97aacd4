#pragma once

#include <span>

#include "plan/path.h"
#include "plan/plan.h"
#include "plan/recording.h"

namespace tileproof::gpu {

// One render pass instance of a plan's pass.
struct Scope {
  struct Subpass {
    const Step* step;
    std::span<const Command> commands;
    std::span<const StepResolve> resolves;
  };

  const Plan* plan;
  const Pass* pass;
  const Recording* recording;
  std::vector<Subpass> subpasses;
  std::vector<Attachment> attached;  // With this instance's load and store operations.
  std::vector<int> copies;           // Views that are copied before it, to be read in their place.

  // Null for a view that is not attached.
  const Attachment* attachment(int view) const;
  bool reads(int view) const;
  bool is_copied(int view) const;
  std::vector<StepResolve> resolves() const;
};

// The instances that a path makes of a pass, and how it reads. These need no device.
std::vector<Scope> scopes_on(Path path, const Plan& plan, const Pass& pass,
                             const Recording& recording);
bool reads_textures(Path path);
bool names_colour_resolve_modes(Path path);

}  // namespace tileproof::gpu
