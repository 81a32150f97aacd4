#pragma once

#include "deferred/layout.h"
#include "measure/rounds.h"

namespace tileproof::measure {

// Given what is known so far, each time that it is worth keeping should the driver crash next.
using Keep = std::function<void(const Measurements&)>;

// Opens the device, measures and closes it. Throws BadInput, CannotRun, DriverError and DeviceLost.
Measurements measure(const Request& request, const Layout& layout, const Announce& announce,
                     const Keep& keep);

}  // namespace tileproof::measure
