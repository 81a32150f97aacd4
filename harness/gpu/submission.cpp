#include "gpu/submission.h"

#include <utility>

#include "base/errors.h"

namespace tileproof::gpu {

CommandPool::CommandPool(const Device& owner, VkCommandPoolCreateFlags flags) : device(owner) {
  const VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, flags,
                                     device.queue_family()};
  pool = TILEPROOF_CREATE(device, CommandPool, info);
  fence = TILEPROOF_CREATE(device, Fence, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
}

Submission::Batches::~Batches() {
  all.emplace_back(spare.begin(), spare.end());
  for (const auto& buffers : all) {
    if (buffers.empty()) continue;
    pool.device.vk.FreeCommandBuffers.unchecked(pool.device, pool.pool, count_of(buffers),
                                                buffers.data());
  }
}

Submission::Submission(const CommandPool& pool, VkCommandBufferUsageFlags usage, bool uses_submit2,
                       const VkCommandBufferInheritanceInfo* inherited)
    : device_(pool.device), usage_(usage), uses_submit2_(uses_submit2), batches_{pool} {
  begin_next(inherited);
}

void Submission::begin_next(const VkCommandBufferInheritanceInfo* inherited) {
  const VkCommandBufferAllocateInfo allocation{
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, batches_.pool.pool,
      inherited ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer next = VK_NULL_HANDLE;
  if (batches_.spare.empty()) {
    device_.vk.AllocateCommandBuffers(device_, &allocation, &next);
  } else {
    next = batches_.spare.front();
    batches_.spare.pop_front();
  }
  batches_.all.back().push_back(next);
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage_,
                                       inherited};
  device_.vk.BeginCommandBuffer(next, &begin);
}

void Submission::begin_again() {
  device_.vk.ResetCommandPool(device_, batches_.pool.pool, 0);
  for (const auto& buffers : std::exchange(batches_.all, decltype(batches_.all)(1)))
    batches_.spare.insert(batches_.spare.end(), buffers.begin(), buffers.end());
  begin_next();
}

void Submission::split(Split kind) {
  if (kind == Split::pass) return;
  end();
  if (kind == Split::submit) batches_.all.emplace_back();
  begin_next();
}

void Submission::end() const { device_.vk.EndCommandBuffer(commands()); }

void Submission::submit(const std::vector<VkCommandBuffer>& buffers, Signals signals,
                        const void* next) const {
  const uint32_t waits = signals.wait == VK_NULL_HANDLE ? 0 : 1;
  const uint32_t signalled = signals.signal == VK_NULL_HANDLE ? 0 : 1;
  const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  if (!uses_submit2_) {
    const VkSubmitInfo info{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            next,
                            waits,
                            &signals.wait,
                            &stages,
                            count_of(buffers),
                            buffers.data(),
                            signalled,
                            &signals.signal};
    return device_.vk.QueueSubmit(device_.queue(), 1, &info, signals.fence);
  }
  std::vector<VkCommandBufferSubmitInfo> listed;
  listed.reserve(buffers.size());
  for (VkCommandBuffer each : buffers)
    listed.push_back({VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, each});
  const VkSemaphoreSubmitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, signals.wait,
                                   0, stages};
  VkSemaphoreSubmitInfo signal = wait;
  signal.semaphore = signals.signal;
  const VkSubmitInfo2 info{VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                           next,
                           0,
                           waits,
                           &wait,
                           count_of(listed),
                           listed.data(),
                           signalled,
                           &signal};
  device_.vk.QueueSubmit2(device_.queue(), 1, &info, signals.fence);
}

void Submission::post(Signals signals, const void* next) const {
  for (const auto& buffers : batches_.all) {
    Signals own = &buffers == &batches_.all.back() ? signals : Signals{};
    own.wait = &buffers == &batches_.all.front() ? signals.wait : VkSemaphore{};
    submit(buffers, own, next);
  }
}

void Submission::run(const void* next) const {
  try {
    start(next);
    finish();
  } catch (const DriverError&) {
    abandon();
    throw;
  }
}

void Submission::start(const void* next) const {
  device_.vk.ResetFences(device_, 1, batches_.pool.fence.address());
  post({.fence = batches_.pool.fence}, next);
}

// The supervisor keeps the time: a hung driver cannot be trusted with a timeout.
void Submission::finish() const {
  device_.vk.WaitForFences(device_, 1, batches_.pool.fence.address(), VK_TRUE, UINT64_MAX);
}

// The error that led here says more than this result.
void Submission::abandon() const {
  static_cast<void>(device_.vk.QueueWaitIdle.unchecked(device_.queue()));
}

FrameMarker::FrameMarker(const Device& device)
    : pool_(device, 0), label_(pool_, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) {
  // RenderDoc and GFXReconstruct know this label from headsets, which have no swapchain either.
  const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr,
                                   "vr-marker,frame_end,type,application"};
  if (device.takes_names()) device.vk.CmdInsertDebugUtilsLabelEXT(label_.commands(), &label);
  label_.end();
}

// A device that is lost by now has already failed its case.
FrameMarker::~FrameMarker() {
  if (frames_ > 0) static_cast<void>(pool_.device.vk.QueueWaitIdle.unchecked(pool_.device.queue()));
}

void FrameMarker::mark() {
  const VkFrameBoundaryEXT boundary{VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT, nullptr,
                                    VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT, frames_++};
  label_.post({}, pool_.device.capabilities.frame_boundary.frameBoundary ? &boundary : nullptr);
}

}  // namespace tileproof::gpu
