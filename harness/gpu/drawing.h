#pragma once

#include "gpu/arguments.h"
#include "gpu/supplies.h"

namespace tileproof::gpu {

// Binds and sets what the command buffer lacks for a draw, and draws.
void record_draw(Encoder& encoder, const Draw& draw, const FrameJob::Prepared& prepared,
                 const DeviceMesh& mesh, const Arguments& arguments);

// Leaves the dispatch itself to the caller.
void bind_for_dispatch(Encoder& encoder, const Pipeline& pipeline, const Invocation& invocation,
                       const Arguments& arguments);

}  // namespace tileproof::gpu
