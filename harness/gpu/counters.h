#pragma once

#include "gpu/renderer.h"

// VK_KHR_performance_query, on a renderer that is open for profiling.
namespace tileproof::gpu {

struct CounterInfo {
  std::string name;
  std::string description;
  std::string unit;
  uint32_t index = 0;
  int storage = 0;  // A VkPerformanceCounterStorageKHR.
};

// None where the extension is not offered.
std::vector<CounterInfo> list_counters(Renderer& renderer);
// Their values over one frame.
std::vector<double> read_counters(Renderer& renderer, const std::vector<CounterInfo>& counters,
                                  const Plan& plan, Path path);

}  // namespace tileproof::gpu
