// Occlusion queries, timestamps, and VK_KHR_performance_query over what the layer counts while
// recording.
#include <cstdio>
#include <cstring>

#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

struct Counter {
  const char* name;
  const char* description;
  VkPerformanceCounterUnitKHR unit;
  uint64_t Totals::* total;
  uint32_t block;  // One pass can read the counters of one block.
};

constexpr Counter counters[] = {
    {"Draws", "Draw commands (simulated)", VK_PERFORMANCE_COUNTER_UNIT_GENERIC_KHR, &Totals::draws,
     0},
    {"Render passes", "Render pass instances (simulated)", VK_PERFORMANCE_COUNTER_UNIT_GENERIC_KHR,
     &Totals::passes, 0},
    {"Tile loads", "Bytes that load operations read (simulated)",
     VK_PERFORMANCE_COUNTER_UNIT_BYTES_KHR, &Totals::bytes_loaded, 1},
    {"Tile stores", "Bytes that store operations write (simulated)",
     VK_PERFORMANCE_COUNTER_UNIT_BYTES_KHR, &Totals::bytes_stored, 1},
};

struct Query {
  Totals begin;
  Totals end;
  uint32_t passes_run = 0;  // One bit each.
};

struct Pool {
  VkQueryType type = VK_QUERY_TYPE_OCCLUSION;
  std::vector<uint32_t> counters;
  uint32_t passes = 0;
  std::vector<Query> queries;  // Only of a performance pool.
  std::vector<OcclusionQuery> occlusion;
};

struct CounterCommand {
  enum { reset, begin, end } action;
  Query* query;
  Totals totals;
};

Registry<Pool> pools;
Registry<std::vector<CounterCommand>> recorded;

VkResult refuse(const char* why) {
  std::fprintf(stderr, "tileproof fault layer: %s\n", why);
  return VK_ERROR_UNKNOWN;
}

VkResult enumerate_counters(VkPhysicalDevice, uint32_t, uint32_t* count,
                            VkPerformanceCounterKHR* out,
                            VkPerformanceCounterDescriptionKHR* text) {
  constexpr uint32_t all = std::size(counters);
  if ((!out && !text) || *count > all) *count = all;
  for (uint32_t i = 0; i < *count; ++i) {
    if (out) {
      out[i] = {out[i].sType,
                out[i].pNext,
                counters[i].unit,
                VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR,
                VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR,
                {static_cast<uint8_t>(i + 1)}};
    }
    if (text) {
      text[i] = {text[i].sType, text[i].pNext, 0, "", "Simulated"};
      std::snprintf(text[i].name, sizeof text[i].name, "%s", counters[i].name);
      std::snprintf(text[i].description, sizeof text[i].description, "%s", counters[i].description);
    }
  }
  return *count < all ? VK_INCOMPLETE : VK_SUCCESS;
}

void count_passes(VkPhysicalDevice, const VkQueryPoolPerformanceCreateInfoKHR* info,
                  uint32_t* out) {
  bool used[2] = {};
  for (uint32_t i = 0; i < info->counterIndexCount; ++i) {
    used[counters[info->pCounterIndices[i]].block] = true;
  }
  *out = used[0] + used[1];
}

VkResult acquire_lock(VkDevice handle, const VkAcquireProfilingLockInfoKHR*) {
  device_of(handle).profiling_lock = true;
  return VK_SUCCESS;
}

void release_lock(VkDevice handle) { device_of(handle).profiling_lock = false; }

VkResult create_pool(VkDevice handle, const VkQueryPoolCreateInfo* info,
                     const VkAllocationCallbacks* allocator, VkQueryPool* out) {
  Pool pool{info->queryType};
  if (pool.type == VK_QUERY_TYPE_OCCLUSION) pool.occlusion.resize(info->queryCount);
  VkQueryPoolCreateInfo edited = *info;
  if (const auto* chosen = find_in_chain<VkQueryPoolPerformanceCreateInfoKHR>(
          info->pNext, VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR)) {
    pool.counters.assign(chosen->pCounterIndices,
                         chosen->pCounterIndices + chosen->counterIndexCount);
    count_passes(VK_NULL_HANDLE, chosen, &pool.passes);
    pool.queries.resize(info->queryCount);
    // The driver's pool only lends its handle.
    edited.pNext = nullptr;
    edited.queryType = VK_QUERY_TYPE_OCCLUSION;
  }
  const VkResult result = device_of(handle).CreateQueryPool(handle, &edited, allocator, out);
  if (result == VK_SUCCESS) pools[*out] = pool;
  return result;
}

bool record(VkCommandBuffer commands, decltype(CounterCommand::action) action, VkQueryPool pool,
            uint32_t index) {
  std::vector<Query>& queries = pools[pool].queries;
  if (queries.empty()) return false;
  recorded[commands].push_back({action, &queries[index], recorder_of(commands).totals});
  return true;
}

void begin_query(VkCommandBuffer commands, VkQueryPool pool, uint32_t index,
                 VkQueryControlFlags flags) {
  if (record(commands, CounterCommand::begin, pool, index)) return;
  if (std::vector<OcclusionQuery>& queries = pools[pool].occlusion; !queries.empty()) {
    recorder_of(commands).query = &(queries[index] = {flags});
  }
  device_of(commands).CmdBeginQuery(commands, pool, index, flags);
}

void end_query(VkCommandBuffer commands, VkQueryPool pool, uint32_t index) {
  if (record(commands, CounterCommand::end, pool, index)) return;
  if (!pools[pool].occlusion.empty()) recorder_of(commands).query = nullptr;
  device_of(commands).CmdEndQuery(commands, pool, index);
}

void reset_queries(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) record(commands, CounterCommand::reset, pool, first + i);
  device_of(commands).CmdResetQueryPool(commands, pool, first, count);
}

void reset_on_host(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count) {
  std::vector<Query>& queries = pools[pool].queries;
  for (uint32_t i = first; i < first + count && i < queries.size(); ++i) queries[i] = {};
  device_of(handle).ResetQueryPool(handle, pool, first, count);
}

void copy_results(VkCommandBuffer commands, VkQueryPool pool, uint32_t first, uint32_t count,
                  VkBuffer buffer, VkDeviceSize offset, VkDeviceSize stride,
                  VkQueryResultFlags flags) {
  QueryCopy copy{first, count, buffer, offset, stride, flags};
  if (!pools[pool].occlusion.empty()) fire(&Hooks::copy_queries, recorder_of(commands), copy);
  device_of(commands).CmdCopyQueryPoolResults(commands, pool, copy.first, copy.count, copy.buffer,
                                              copy.offset, copy.stride, copy.flags);
}

template <class Number>
void follow_result(const OcclusionQuery& query, char* place) {
  auto& result = *reinterpret_cast<Number*>(place);
  uint64_t samples = result;
  fire(&Hooks::query_result, query, samples);
  result = samples;
}

VkResult get_results(VkDevice handle, VkQueryPool pool_handle, uint32_t first, uint32_t count,
                     size_t size, void* data, VkDeviceSize stride, VkQueryResultFlags flags) {
  const Pool& pool = pools[pool_handle];
  auto* bytes = static_cast<char*>(data);
  if (pool.queries.empty()) {
    const VkResult result = device_of(handle).GetQueryPoolResults(handle, pool_handle, first, count,
                                                                  size, data, stride, flags);
    const bool wide = flags & VK_QUERY_RESULT_64_BIT;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; ++i) {
      char* place = bytes + i * stride;
      if (pool.type == VK_QUERY_TYPE_OCCLUSION) {
        (wide ? follow_result<uint64_t> : follow_result<uint32_t>)(pool.occlusion[first + i],
                                                                   place);
      } else if (pool.type == VK_QUERY_TYPE_TIMESTAMP && wide) {
        fire(&Hooks::timestamp, *reinterpret_cast<uint64_t*>(place));
      }
    }
    return result;
  }
  for (uint32_t i = 0; i < count; ++i) {
    const Query& query = pool.queries[first + i];
    if (query.passes_run != (1U << pool.passes) - 1) {
      if (!(flags & VK_QUERY_RESULT_WAIT_BIT)) return VK_NOT_READY;
      return refuse("waiting for a performance query that was not submitted once for each pass");
    }
    auto* results = reinterpret_cast<VkPerformanceCounterResultKHR*>(bytes + i * stride);
    for (const uint32_t index : pool.counters) {
      results++->uint64 = query.end.*counters[index].total - query.begin.*counters[index].total;
    }
  }
  return VK_SUCCESS;
}

const Intercepts intercepts{
    {"vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR", enumerate_counters},
    {"vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR", count_passes},
    {"vkAcquireProfilingLockKHR", acquire_lock, Origin::simulated},
    {"vkReleaseProfilingLockKHR", release_lock, Origin::simulated},
    {"vkCreateQueryPool", create_pool},
    {"vkCmdBeginQuery", begin_query},
    {"vkCmdEndQuery", end_query},
    {"vkCmdResetQueryPool", reset_queries},
    {"vkResetQueryPool", reset_on_host},
    {"vkCmdCopyQueryPoolResults", copy_results},
    {"vkGetQueryPoolResults", get_results},
};

}  // namespace

void forget_counter_commands(VkCommandBuffer commands) { recorded.erase(commands); }

void run_counter_commands(Submission& submission) {
  const Recorder& recorder = submission.recorded;
  for (const auto& [action, query, totals] : recorded[recorder.commands]) {
    if (action == CounterCommand::reset) {
      *query = {};
    } else if (!recorder.began_with_profiling_lock || !recorder.device.profiling_lock) {
      submission.result = refuse("the profiling lock must be held from recording to completion");
    } else if (action == CounterCommand::begin) {
      query->begin = totals;
    } else {
      query->end = totals;
      query->passes_run |= 1U << submission.counter_pass;
    }
  }
}

}  // namespace tileproof::layer
