#include "gpu/counters.h"

#include "gpu/resident_frame.h"

namespace tileproof::gpu {
namespace {

constexpr uint64_t kLockWaitNanoseconds = 2'000'000'000;
// VkPerformanceCounterUnitKHR, by value.
constexpr std::array kUnits{"generic", "percentage", "nanoseconds", "bytes", "bytes_per_second",
                            "kelvin",  "watts",      "volts",       "amps",  "hertz",
                            "cycles"};

class ProfilingLock {
 public:
  explicit ProfilingLock(VkDevice device) : device_(device) {
    const VkAcquireProfilingLockInfoKHR info{VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR,
                                             nullptr, 0, kLockWaitNanoseconds};
    check(vkAcquireProfilingLockKHR(device, &info), "vkAcquireProfilingLockKHR");
  }
  ProfilingLock(const ProfilingLock&) = delete;
  ProfilingLock& operator=(const ProfilingLock&) = delete;
  ~ProfilingLock() { vkReleaseProfilingLockKHR(device_); }

 private:
  VkDevice device_;
};

double value_of(const VkPerformanceCounterResultKHR& result, int storage) {
  switch (storage) {
    case VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR: return result.int32;
    case VK_PERFORMANCE_COUNTER_STORAGE_INT64_KHR: return static_cast<double>(result.int64);
    case VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR: return result.uint32;
    case VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR: return static_cast<double>(result.uint64);
    case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR: return result.float32;
    default: return result.float64;
  }
}

}  // namespace

std::vector<CounterInfo> list_counters(Renderer& renderer) {
  const Device& device = renderer.state().device;
  if (!device.capabilities.counters.performanceCounterQueryPools) return {};
  uint32_t count = 0;
  const auto query = [&](VkPerformanceCounterKHR* kinds,
                         VkPerformanceCounterDescriptionKHR* texts) {
    check(vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR(
              device.capabilities.physical, device.queue_family, &count, kinds, texts),
          "vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR");
  };
  query(nullptr, nullptr);
  std::vector kinds(count, VkPerformanceCounterKHR{VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR});
  std::vector texts(count, VkPerformanceCounterDescriptionKHR{
                               VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR});
  query(kinds.data(), texts.data());
  std::vector<CounterInfo> counters;
  for (uint32_t i = 0; i < count; ++i) {
    const auto unit = static_cast<size_t>(kinds[i].unit);
    counters.push_back({std::string(driver_text(texts[i].name)),
                        std::string(driver_text(texts[i].description)),
                        kUnits[unit < kUnits.size() ? unit : 0], i, kinds[i].storage});
  }
  return counters;
}

std::vector<double> read_counters(Renderer& renderer, const std::vector<CounterInfo>& counters,
                                  const Plan& plan, Path path) {
  Renderer::State& s = renderer.state();
  std::vector<uint32_t> indices(counters.size());
  std::ranges::transform(counters, indices.begin(), &CounterInfo::index);
  const VkQueryPoolPerformanceCreateInfoKHR chosen{
      VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, nullptr, s.device.queue_family,
      count_of(indices), indices.data()};
  uint32_t passes = 0;
  vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(s.device.capabilities.physical, &chosen,
                                                          &passes);
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .pNext = &chosen,
                                   .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
                                   .queryCount = 1};
  const Handle<VkQueryPool> pool = TILEPROOF_CREATE(s.device, QueryPool, info);

  FrameJob job(s.device, s.passes, s.pipelines, plan, path);
  // Held from before the command buffers begin until they are freed.
  const ProfilingLock lock(s.device);
  ResidentFrame frame(s, job);
  // A query of command buffer scope must be the first and last command, so the reset stands apart.
  frame.submit(
      frame.record([&](VkCommandBuffer commands) { vkCmdResetQueryPool(commands, pool, 0, 1); }));
  VkCommandBuffer counted = frame.record([&](VkCommandBuffer commands) {
    vkCmdBeginQuery(commands, pool, 0, 0);
    frame.record_frames(1);
    vkCmdEndQuery(commands, pool, 0);
  });
  for (uint32_t pass = 0; pass < passes; ++pass) {
    const VkPerformanceQuerySubmitInfoKHR which{VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR,
                                                nullptr, pass};
    frame.submit(counted, &which);
  }

  std::vector<VkPerformanceCounterResultKHR> results(counters.size());
  const size_t bytes = results.size() * sizeof results[0];
  check(vkGetQueryPoolResults(s.device, pool, 0, 1, bytes, results.data(), bytes,
                              VK_QUERY_RESULT_WAIT_BIT),
        "vkGetQueryPoolResults");
  std::vector<double> values(counters.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = value_of(results[i], counters[i].storage);
  return values;
}

}  // namespace tileproof::gpu
