#pragma once

#include "gpu/capabilities.h"
#include "gpu/render_path.h"

namespace tileproof::gpu {

// Throws Unsupported, naming the first thing that the plan needs and the device or path lacks.
void require_support(const Capabilities& device, const Plan& plan, Path path,
                     const Recording& recording);
// The same for one pipeline's blend states.
void require_blend_support(const Capabilities& device, const std::vector<Target>& targets);

}  // namespace tileproof::gpu
