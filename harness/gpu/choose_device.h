#pragma once

#include "gpu/device_info.h"

namespace tileproof::gpu {

// `wanted` is an index, part of a name, or nothing for the best device. Throws BadInput, or
// CannotRun where one of the drivers that did not load may be the one that was meant.
const DeviceInfo& choose_device(const std::vector<DeviceInfo>& devices, const std::string& wanted,
                                const std::vector<std::string>& driver_failures = {});

// The loader's reasons as one sentence.
std::string did_not_load(const std::vector<std::string>& driver_failures);

}  // namespace tileproof::gpu
