#pragma once

#include "gpu/encoder.h"

// A blit whose work a compute shader does, as compute lighting writes its result.
namespace tileproof::gpu {

void blit_by_dispatch(Encoder& encoder, const Pipeline& pipeline, Surface from, Surface to);

}  // namespace tileproof::gpu
