#include "gpu/submission.h"

#include "base/errors.h"

namespace tileproof::gpu {

CommandPool::CommandPool(const Device& owner, VkCommandPoolCreateFlags flags) : device(owner) {
  const VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, flags,
                                     device.queue_family()};
  pool = TILEPROOF_CREATE(device, CommandPool, info);
  fence = TILEPROOF_CREATE(device, Fence, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
}

Submission::Batches::~Batches() {
  for (const auto& buffers : all) {
    if (buffers.empty()) continue;
    pool.device.vk.FreeCommandBuffers.unchecked(pool.device, pool.pool, count_of(buffers),
                                                buffers.data());
  }
}

Submission::Submission(const CommandPool& pool, VkCommandBufferUsageFlags usage)
    : device_(pool.device), usage_(usage), batches_{pool} {
  begin_next();
}

void Submission::begin_next() {
  const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               nullptr, batches_.pool.pool,
                                               VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer next = VK_NULL_HANDLE;
  device_.vk.AllocateCommandBuffers(device_, &allocation, &next);
  batches_.all.back().push_back(next);
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                       usage_};
  device_.vk.BeginCommandBuffer(next, &begin);
}

void Submission::split(Split kind) {
  if (kind == Split::pass) return;
  end();
  if (kind == Split::submit) batches_.all.emplace_back();
  begin_next();
}

void Submission::end() const { device_.vk.EndCommandBuffer(commands()); }

void Submission::post(const void* next, VkFence fence) const {
  for (const auto& buffers : batches_.all) {
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .pNext = next,
                              .commandBufferCount = count_of(buffers),
                              .pCommandBuffers = buffers.data()};
    const bool is_last = &buffers == &batches_.all.back();
    device_.vk.QueueSubmit(device_.queue(), 1, &submit, is_last ? fence : VkFence{});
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
  post(next, batches_.pool.fence);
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
  label_.post(pool_.device.capabilities.frame_boundary.frameBoundary ? &boundary : nullptr);
}

}  // namespace tileproof::gpu
