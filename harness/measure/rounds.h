#pragma once

#include <functional>

#include "measure/measurements.h"

namespace tileproof::measure {

// What the driver is about to be asked for. Empty while only the host works.
struct Task {
  std::string doing;  // Such as "timing".
  const Workload* workload = nullptr;
};
using Announce = std::function<void(const Task&)>;

// Fills in the samples of every timing whose status is `timed`, and says which clock took them.
// One that does not fit in memory becomes a skip.
void time_in_rounds(gpu::Renderer& renderer, Measurements& measurements, const Announce& announce);

}  // namespace tileproof::measure
