#pragma once

#include "gpu/device_info.h"

namespace tileproof {

// Such as "llvmpipe (llvmpipe Mesa 26.2.0, Vulkan 1.4.341)".
std::string device_title(const DeviceInfo& device);

// Throws BadInput, naming the difference, unless results from the two belong in one run.
void require_same_device(const DeviceInfo& before, const DeviceInfo& after);

}  // namespace tileproof
