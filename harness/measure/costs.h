#pragma once

#include "deferred/layout.h"
#include "measure/measurements.h"

// Deferred frames of one layout that differ by one change at a time.
namespace tileproof::measure {

// Adds their frames to `workloads`.
std::vector<Cost> plan_costs(const Layout& layout, Size size, std::vector<Workload>& workloads);

// The same frame on each path, and with the changes that move bytes. Needs no device.
std::vector<LedgerRow> draw_up_ledger(const Layout& layout, Size size);

}  // namespace tileproof::measure
