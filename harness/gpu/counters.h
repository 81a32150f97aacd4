#pragma once

#include <string>
#include <vector>

#include "plan/path.h"
#include "plan/plan.h"

namespace tileproof::gpu {

struct Context;

struct CounterInfo {
  std::string name;
  std::string description;
  std::string unit;
  uint32_t index = 0;
  int storage = 0;  // A VkPerformanceCounterStorageKHR.
};

std::vector<CounterInfo> counters_of(const Context& context);
// Their values over one frame.
std::vector<double> count_frame(Context& context, const std::vector<CounterInfo>& counters,
                                const Plan& plan, Path path);

}  // namespace tileproof::gpu
