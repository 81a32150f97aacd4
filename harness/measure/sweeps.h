#pragma once

#include "measure/measurements.h"

// The frames that look for the tile budget: one subpass fills the attachments, the next reads them.
namespace tileproof::measure {

// Adds their frames to `workloads`.
std::vector<Sweep> plan_sweeps(Size size, std::vector<Workload>& workloads);

// For asking the driver, not for timing: every multiple of 8 bits, in the fewest attachments.
std::vector<Plan> fine_sweep(Size size);

SweepPoint point_of(const Plan& plan);

// The most bits that merged: 0 if none did, and nothing if the driver did not say.
std::optional<int> most_merged_bits(const std::vector<SweepPoint>& points);
// The narrowest point that did not merge and is wider than all that did.
std::optional<SweepPoint> merge_limit_of(const std::vector<SweepPoint>& points);

}  // namespace tileproof::measure
