#pragma once

#include "gpu/recorder.h"

namespace tileproof::gpu {

// Records work on a stored attachment after the last pass, and returns the image that it fills.
DeviceImage& record_post(Recorder& recorder, const Post& post);
// Records the last subpass of a pass that has PostKind::subpass.
void record_post_subpass(Recorder& recorder, const PassShape& shape, DeviceImage& resolved);

}  // namespace tileproof::gpu
