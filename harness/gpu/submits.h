#pragma once

#include "gpu/device_frame.h"

namespace tileproof::gpu {

// Poisons, renders and reads back a job, as often and in such submissions as its ways say. Each run
// starts from fresh poison, so the result is the last one's own work.
Capture submit_frame(Context& context, FrameResources& resources, const FrameJob& job, Turn& turn,
                     const StripReader& reader);

}  // namespace tileproof::gpu
