#pragma once

#include "gpu/pass_cache.h"

namespace tileproof::gpu {

struct SubpassDependency {
  uint32_t from;
  uint32_t to;
  Barrier barrier;
};

// Load and store operations have no part in them, since a compatible pass must have the same ones.
std::vector<SubpassDependency> dependencies_of(const PassShape& shape);

}  // namespace tileproof::gpu
