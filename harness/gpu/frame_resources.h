#pragma once

#include <map>
#include <mutex>

#include "gpu/memory.h"
#include "gpu/submission.h"
#include "plan/draw.h"

namespace tileproof::gpu {

// What one frame after another uses in turn: allocating is slow on real drivers.
class FrameResources {
 public:
  FrameResources(const Device& device, VkCommandPoolCreateFlags pool_flags,
                 VkDeviceSize least_host_block = kBlockBytes);

  // Takes back all that the last frame had.
  void reset();
  // For the nth of the threads that record at once. They must not ask themselves.
  const CommandPool& pool_of_thread(size_t number);

  // Any thread may call these three.
  VkDescriptorSet allocate_set(const Handle<VkDescriptorSetLayout>& layout);
  VkSampler sampler(const Texture& texture);
  // For a descriptor that nothing reads: lavapipe 22 crashes on one that was not written.
  HostSpan spare_buffer();

  ImageArena images;
  HostArena uploads;
  HostArena downloads;
  CommandPool commands;

 private:
  using SamplerKey = std::tuple<Filter, std::optional<Filter>, bool, std::optional<Compare>, bool>;

  const Device& device_;
  std::mutex mutex_;
  std::deque<CommandPool> thread_pools_;
  std::vector<Handle<VkDescriptorPool>> descriptor_pools_;
  size_t sets_ = 0;
  std::map<SamplerKey, Handle<VkSampler>> samplers_;
  HostSpan spare_;
};

}  // namespace tileproof::gpu
