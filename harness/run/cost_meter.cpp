#include "run/cost_meter.h"

#include <unistd.h>

#include "base/files.h"

namespace tileproof {
namespace {

// getrusage would include the program that this one replaced.
uint64_t own_memory_bytes() {
  try {
    const std::string pages = read_file("/proc/self/statm", 1);
    return std::stoull(pages.substr(pages.find(' '))) * sysconf(_SC_PAGESIZE);
  } catch (const std::exception&) {
    return 0;
  }
}

}  // namespace

Cost CostMeter::total() const {
  Cost cost = earlier_;
  cost.seconds += now() - start_;
  cost.cpu_seconds +=
      of_workers_.cpu_seconds + 1.0 * (std::clock() - counted_clock_) / CLOCKS_PER_SEC;
  cost.peak_memory_bytes =
      std::max(cost.peak_memory_bytes, of_workers_.peak_memory_bytes + own_memory_bytes());
  for (size_t i = 0; i < cost.phases.size(); ++i) {
    cost.phases[i].seconds += of_workers_.phases[i].seconds;
    cost.phases[i].cpu_seconds += of_workers_.phases[i].cpu_seconds;
  }
  return cost;
}

}  // namespace tileproof
