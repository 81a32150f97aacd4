#pragma once

#include "gpu/frame_job.h"

namespace tileproof::gpu {

// Gives each of a job's images its first contents.
void poison_images(Encoder& encoder, const FrameJob& job, FrameImages& images);

}  // namespace tileproof::gpu
