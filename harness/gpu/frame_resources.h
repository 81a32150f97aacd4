#pragma once

#include "gpu/memory.h"
#include "gpu/submission.h"
#include "plan/draw.h"

namespace tileproof::gpu {

// What one frame after another uses in turn: allocating is slow on real drivers.
class FrameResources {
 public:
  FrameResources(const Device& device, VkCommandPoolCreateFlags pool_flags);

  // Takes back all that the last frame had.
  void reset();
  VkDescriptorSet allocate_set(const Handle<VkDescriptorSetLayout>& layout);
  VkSampler sampler(Filter filter) const { return filter == Filter::linear ? linear_ : nearest_; }

  ImageArena images;
  HostArena uploads;
  HostArena downloads;
  CommandPool commands;
  // Positions and attributes, so that a frame that is recorded many times uploads them once.
  std::map<const Mesh*, std::pair<HostSpan, HostSpan>> meshes;

 private:
  const Device& device_;
  std::vector<Handle<VkDescriptorPool>> descriptor_pools_;
  size_t sets_ = 0;
  Handle<VkSampler> nearest_;
  Handle<VkSampler> linear_;
};

}  // namespace tileproof::gpu
