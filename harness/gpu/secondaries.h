#pragma once

#include <functional>

#include "gpu/encoder.h"

namespace tileproof::gpu {

struct SecondaryWork {
  const Destination* destination = nullptr;  // Null outside a render pass.
  std::function<void(Encoder&)> record;
  bool is_reused = false;  // Within its primary.
};

// A secondary command buffer for each, recorded on several threads if the ways say so. `primary`
// keeps them, and has begun their render pass if they have one.
std::vector<VkCommandBuffer> record_secondaries(Encoder& primary,
                                                const std::vector<SecondaryWork>& work);
void execute(Encoder& primary, std::span<const VkCommandBuffer> secondaries);

}  // namespace tileproof::gpu
