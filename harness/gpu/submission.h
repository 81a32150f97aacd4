#pragma once

#include <deque>

#include "gpu/device.h"
#include "plan/recording.h"

namespace tileproof::gpu {

// A command pool, and the fence that its submissions wait on in turn.
struct CommandPool {
  CommandPool(const Device& owner, VkCommandPoolCreateFlags flags);

  const Device& device;
  Handle<VkCommandPool> pool;
  Handle<VkFence> fence;
};

// What a submission waits for before its first command, and signals after its last.
struct Signals {
  VkSemaphore wait = VK_NULL_HANDLE;
  VkSemaphore signal = VK_NULL_HANDLE;
  VkFence fence = VK_NULL_HANDLE;
};

// Command buffers, and their way through the queue.
class Submission {
 public:
  // Begins the first. With `inherited` that is a secondary one, which is never split or submitted.
  Submission(const CommandPool& pool, VkCommandBufferUsageFlags usage, bool uses_submit2 = false,
             const VkCommandBufferInheritanceInfo* inherited = nullptr);
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;

  // The one that is being recorded.
  VkCommandBuffer commands() const { return batches_.all.back().back(); }
  VkCommandBufferUsageFlags usage() const { return usage_; }
  void split(Split kind);
  void end() const;
  // Resets its pool, which must have no other buffers, and begins again with the same ones.
  void begin_again();

  // Once it has ended: submits all of it, and waits. `next` extends each VkSubmitInfo.
  void run(const void* next = nullptr) const;
  // The same in two halves. A pool has one submission between them at a time.
  void start(const void* next = nullptr) const;
  void finish() const;
  // For one that may have started and will not be finished: its objects must not end before it.
  void abandon() const;
  // With no wait at all.
  void post(Signals signals = {}, const void* next = nullptr) const;

 private:
  struct Batches {
    const CommandPool& pool;
    std::vector<std::vector<VkCommandBuffer>> all{1};  // One for each vkQueueSubmit.
    std::deque<VkCommandBuffer> spare;
    ~Batches();
  };

  void begin_next(const VkCommandBufferInheritanceInfo* inherited = nullptr);
  void submit(const std::vector<VkCommandBuffer>& buffers, Signals signals, const void* next) const;

  const Device& device_;
  VkCommandBufferUsageFlags usage_;
  bool uses_submit2_;
  Batches batches_;
};

// Tells capture tools that a frame has ended, which they otherwise learn only from a swapchain.
class FrameMarker {
 public:
  explicit FrameMarker(const Device& device);
  FrameMarker(const FrameMarker&) = delete;
  FrameMarker& operator=(const FrameMarker&) = delete;
  ~FrameMarker();

  void mark();

 private:
  CommandPool pool_;
  Submission label_;
  uint64_t frames_ = 0;
};

}  // namespace tileproof::gpu
