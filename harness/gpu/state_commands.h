#pragma once

#include "gpu/encoder.h"

namespace tileproof::gpu {

// Sets what a pipeline of this level leaves to commands, but for what the command buffer has.
void set_state(Encoder& encoder, const DrawState& wanted, way::State level, int samples);

}  // namespace tileproof::gpu
