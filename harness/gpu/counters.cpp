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
  explicit ProfilingLock(const Device& device) : device_(device) {
    const VkAcquireProfilingLockInfoKHR info{VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR,
                                             nullptr, 0, kLockWaitNanoseconds};
    device.vk.AcquireProfilingLockKHR(device, &info);
  }
  ProfilingLock(const ProfilingLock&) = delete;
  ProfilingLock& operator=(const ProfilingLock&) = delete;
  ~ProfilingLock() { device_.vk.ReleaseProfilingLockKHR.unchecked(device_); }

 private:
  const Device& device_;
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

std::vector<CounterInfo> counters_of(const Context& context) {
  const Device& device = context.device;
  if (!device.capabilities.counters.performanceCounterQueryPools) return {};
  uint32_t count = 0;
  const auto query = [&](VkPerformanceCounterKHR* kinds,
                         VkPerformanceCounterDescriptionKHR* texts) {
    device.capabilities.vk.EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR(
        device.capabilities.physical, device.queue_family(), &count, kinds, texts);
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

std::vector<double> count_frame(Context& context, const std::vector<CounterInfo>& counters,
                                const Plan& plan, Path path) {
  const Device& device = context.device;
  std::vector<uint32_t> indices(counters.size());
  std::ranges::transform(counters, indices.begin(), &CounterInfo::index);
  const VkQueryPoolPerformanceCreateInfoKHR chosen{
      VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, nullptr, device.queue_family(),
      count_of(indices), indices.data()};
  uint32_t passes = 0;
  device.capabilities.vk.GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(
      device.capabilities.physical, &chosen, &passes);
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .pNext = &chosen,
                                   .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
                                   .queryCount = 1};
  const Handle<VkQueryPool> pool = TILEPROOF_CREATE(device, QueryPool, info);

  const FrameJob job(context, plan, path, {});
  // Held from before the command buffers begin until they are freed.
  const ProfilingLock lock(device);
  ResidentFrame frame(context, {&job});
  // So that each pass of the query finds every tile changed.
  const Submission& poison = frame.record([&](Encoder& encoder) { frame.record_poison(encoder); });
  // A query of command buffer scope must be the first and last command, so the reset stands apart.
  frame
      .record([&](Encoder& encoder) {
        encoder.record(&DeviceTable::CmdResetQueryPool, pool.get(), 0, 1);
      })
      .run();
  const Submission& counted = frame.record([&](Encoder& encoder) {
    encoder.record(&DeviceTable::CmdBeginQuery, pool.get(), 0, 0);
    frame.record_frames(encoder, 1);
    encoder.record(&DeviceTable::CmdEndQuery, pool.get(), 0);
  });
  for (uint32_t pass = 0; pass < passes; ++pass) {
    const VkPerformanceQuerySubmitInfoKHR which{VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR,
                                                nullptr, pass};
    poison.run();
    counted.run(&which);
  }

  std::vector<VkPerformanceCounterResultKHR> results(counters.size());
  const size_t bytes = results.size() * sizeof results[0];
  device.vk.GetQueryPoolResults(device, pool, 0, 1, bytes, results.data(), bytes,
                                VK_QUERY_RESULT_WAIT_BIT);
  std::vector<double> values(counters.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = value_of(results[i], counters[i].storage);
  return values;
}

}  // namespace tileproof::gpu
