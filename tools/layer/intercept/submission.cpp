// Submission and waits.
#include <utility>

#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

// How the two generations of a batch name their parts.
struct FirstBatch {
  using Info = VkSubmitInfo;
  using Entry = VkCommandBuffer;
  static constexpr auto submit = &Device::QueueSubmit;
  static constexpr auto count = &Info::commandBufferCount;
  static constexpr auto entries = &Info::pCommandBuffers;
  static constexpr auto waits = &Info::waitSemaphoreCount;
  static VkCommandBuffer buffer_of(Entry entry) { return entry; }
};

struct SecondBatch {
  using Info = VkSubmitInfo2;
  using Entry = VkCommandBufferSubmitInfo;
  static constexpr auto submit = &Device::QueueSubmit2;
  static constexpr auto count = &Info::commandBufferInfoCount;
  static constexpr auto entries = &Info::pCommandBufferInfos;
  static constexpr auto waits = &Info::waitSemaphoreInfoCount;
  static VkCommandBuffer buffer_of(const Entry& entry) { return entry.commandBuffer; }
};

Registry<bool> was_submitted;  // By fence.
// For each thread, so that unrelated work on the same queue does not decide a trigger.
thread_local VkFence unawaited_fence = VK_NULL_HANDLE;

VkResult create_fence(VkDevice handle, const VkFenceCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkFence* out) {
  const VkResult result = device_of(handle).CreateFence(handle, info, allocator, out);
  if (result == VK_SUCCESS) was_submitted[*out] = false;
  return result;
}

// Returns whether it is reused while another is in flight.
bool note_fence(VkFence fence) {
  VkFence other = std::exchange(unawaited_fence, fence);
  return std::exchange(was_submitted[fence], true) && other && other != fence;
}

template <class Batch>
VkResult submit(VkQueue queue, uint32_t count, const typename Batch::Info* infos, VkFence fence) {
  constexpr auto counter_type = VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR;
  Device& device = device_of(queue);
  if (device.lost) return VK_ERROR_DEVICE_LOST;
  const bool from_ring = fence && note_fence(fence);
  std::vector edited(infos, infos + count);
  std::list<std::vector<typename Batch::Entry>> executed;
  ChainEdit edit;
  // A frame's marker has no fence, pass or barrier. No one waits for it, so timing it would add
  // the pause that follows to the next frame.
  bool is_work = fence != VK_NULL_HANDLE;
  for (auto& info : edited) {
    auto& entries = executed.emplace_back();
    const auto* counters = find_in_chain<VkPerformanceQuerySubmitInfoKHR>(info.pNext, counter_type);
    for (uint32_t i = 0; i < info.*Batch::count; ++i) {
      const auto& entry = (info.*Batch::entries)[i];
      Submission submission{recorder_of(Batch::buffer_of(entry)),
                            counters ? counters->counterPassIndex : 0, info.*Batch::waits,
                            from_ring};
      ++submission.recorded.totals.submissions;
      fire(&Hooks::submit, submission);
      if (submission.result) return submission.result;
      is_work |= submission.recorded.totals.passes > 0 || submission.recorded.totals.barriers > 0;
      if (submission.executes) entries.push_back(entry);
    }
    info.*Batch::count = entries.size();
    info.*Batch::entries = entries.data();
    edit.unlink(&info, counter_type);
  }
  if (is_work && !device.submitted_at) device.submitted_at = nanoseconds_now();
  return (device.*Batch::submit)(queue, count, edited.data(), fence);
}

// The driver's work always finishes, so that a "lost" device's objects are safe to destroy.
VkResult after_wait(Device& device, uint64_t timeout, VkResult result) {
  fire(&Hooks::waited, device, timeout, result);
  if (result == VK_SUCCESS) device.submitted_at = 0;
  return device.lost && result == VK_SUCCESS ? VK_ERROR_DEVICE_LOST : result;
}

VkResult wait_for_fences(VkDevice handle, uint32_t count, const VkFence* fences, VkBool32 all,
                         uint64_t timeout) {
  Device& device = device_of(handle);
  if (std::count(fences, fences + count, unawaited_fence) > 0) unawaited_fence = VK_NULL_HANDLE;
  // A submission that was refused never signals its fence.
  if (device.lost && !device.submitted_at) return VK_ERROR_DEVICE_LOST;
  return after_wait(device, timeout, device.WaitForFences(handle, count, fences, all, timeout));
}

VkResult fence_status(VkDevice handle, VkFence fence) {
  const VkResult result = wait_for_fences(handle, 1, &fence, VK_TRUE, 0);
  return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

VkResult wait_for_queue(VkQueue queue) {
  unawaited_fence = VK_NULL_HANDLE;
  return after_wait(device_of(queue), UINT64_MAX, device_of(queue).QueueWaitIdle(queue));
}

VkResult wait_for_device(VkDevice handle) {
  unawaited_fence = VK_NULL_HANDLE;
  return after_wait(device_of(handle), UINT64_MAX, device_of(handle).DeviceWaitIdle(handle));
}

const Intercepts intercepts{
    {"vkCreateFence", create_fence},         {"vkQueueSubmit", submit<FirstBatch>},
    {"vkQueueSubmit2", submit<SecondBatch>}, {"vkWaitForFences", wait_for_fences},
    {"vkGetFenceStatus", fence_status},      {"vkQueueWaitIdle", wait_for_queue},
    {"vkDeviceWaitIdle", wait_for_device},
};

}  // namespace

}  // namespace tileproof::layer
