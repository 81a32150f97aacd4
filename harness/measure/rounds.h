#pragma once

#include <functional>

#include "measure/measurements.h"

namespace tileproof::measure {

// Told what the driver is about to be asked for, such as "timing cost/fetch/subpass". Empty while
// only the host works.
using Announce = std::function<void(const std::string&)>;

// Fills in the samples of every timing whose status is `timed`, and says which clock took them.
void time_in_rounds(gpu::Renderer& renderer, Measurements& measurements, const Announce& announce);

}  // namespace tileproof::measure
