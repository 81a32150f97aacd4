// The lives of command buffers, and secondaries within primaries.
#include <optional>

#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

struct Allocated {
  VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY;
  VkCommandPool pool = VK_NULL_HANDLE;
  std::optional<Recorder> recorder;
};

// Never destroyed: as the process exits, the layers below may be gone before this one.
auto& allocated = *new Registry<Allocated>;
Registry<std::vector<VkCommandBuffer>> pools;

VkResult allocate_buffers(VkDevice handle, const VkCommandBufferAllocateInfo* info,
                          VkCommandBuffer* out) {
  const VkResult result = device_of(handle).AllocateCommandBuffers(handle, info, out);
  for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; ++i) {
    pools[info->commandPool].push_back(out[i]);
    allocated[out[i]].level = info->level;
    allocated[out[i]].pool = info->commandPool;
  }
  return result;
}

void free_buffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                  const VkCommandBuffer* buffers) {
  for (uint32_t i = 0; i < count; ++i) {
    allocated.erase(buffers[i]);
    std::erase(pools[pool], buffers[i]);
  }
  device_of(handle).FreeCommandBuffers(handle, pool, count, buffers);
}

void destroy_pool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks* allocator) {
  for (VkCommandBuffer commands : pools[pool]) allocated.erase(commands);
  pools.erase(pool);
  device_of(handle).DestroyCommandPool(handle, pool, allocator);
}

VkResult begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo* info) {
  Device& device = device_of(commands);
  Allocated& buffer = allocated[commands];
  const uint64_t last_serial = buffer.recorder ? buffer.recorder->pipeline_serial : 0;
  Recorder& recorder = buffer.recorder.emplace(device, commands);
  recorder.serial_before_reset = last_serial;
  recorder.pool = buffer.pool;
  recorder.usage = info->flags;
  recorder.secondary = buffer.level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
  recorder.defers = recorder.secondary && inlines_secondaries() &&
                    (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
  recorder.began_with_profiling_lock = device.profiling_lock;
  forget_counter_commands(commands);
  return device.BeginCommandBuffer(commands, info);
}

void execute(VkCommandBuffer commands, uint32_t count, const VkCommandBuffer* buffers) {
  Recorder& recorder = recorder_of(commands);
  std::vector secondaries(buffers, buffers + count);
  fire(&Hooks::execute, recorder, secondaries);
  if (recorder.in_pass && inlines_secondaries()) {
    const bool nested = recorder.secondary;
    recorder.secondary = true;
    for (VkCommandBuffer secondary : secondaries) {
      recorder.last.note(recorder.last.secondary);
      for (const KeptCall& call : recorder_of(secondary).deferred) call(commands);
    }
    recorder.secondary = nested;
  } else if (!secondaries.empty()) {
    for (VkCommandBuffer secondary : secondaries)
      recorder.totals.add(recorder_of(secondary).totals);
    recorder.device.CmdExecuteCommands(commands, secondaries.size(), secondaries.data());
    // What was bound is now undefined, so no fault may fall back on it.
    recorder.last_set_binding.clear();
    recorder.bound_sets.clear();
    recorder.last_descriptor_push = {};
  }
}

const Intercepts intercepts{
    {"vkAllocateCommandBuffers", allocate_buffers},
    {"vkFreeCommandBuffers", free_buffers},
    {"vkDestroyCommandPool", destroy_pool},
    {"vkBeginCommandBuffer", begin},
    {"vkCmdExecuteCommands", execute},
};

}  // namespace

Recorder& recorder_of(VkCommandBuffer commands) { return allocated[commands].recorder.value(); }

bool inlines_secondaries() {
  return wanted(&Hooks::draw, &Hooks::clear, &Hooks::subpass_start, &Hooks::subpass_end,
                &Hooks::before_pass, &Hooks::after_pass, &Hooks::locations, &Hooks::push_constants,
                &Hooks::bind_sets, &Hooks::push_descriptors);
}

}  // namespace tileproof::layer
