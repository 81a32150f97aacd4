#pragma once

#include "measure/rounds.h"

namespace tileproof::measure {

// Judges both pictures of each timing by the reference, and marks those that are wrong or cannot be
// rendered: a driver that is quick because it skips the work must not look good.
void check_pictures(gpu::Renderer& renderer, Measurements& measurements, const Announce& announce);

}  // namespace tileproof::measure
