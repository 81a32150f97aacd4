#pragma once

#include <deque>

#include "gpu/pass_cache.h"
#include "gpu/pipelines.h"
#include "gpu/targets.h"

namespace tileproof::gpu {

// What one frame after another uses in turn.
struct FrameResources {
  explicit FrameResources(const Device& device);

  ImageArena images;
  HostArena uploads;
  HostArena downloads;
  Handle<VkCommandPool> commands;
  Handle<VkDescriptorPool> descriptors;
  Handle<VkFence> fence;
  Handle<VkSampler> nearest;
  Handle<VkSampler> linear;
};

struct BoundInput {
  uint32_t index;
  VkImageView view;
  VkImageLayout layout;
  VkSampler sampler;
};

// The command buffers of one frame, and the objects that must outlive them.
class Recorder {
 public:
  Recorder(const Device& owner, FrameResources& frame_resources, PassCache& pass_cache,
           Pipelines& pipeline_cache);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  DeviceImage& create_image(const ImageSpec& spec);
  // Orders the image's earlier uses before its next, in a new layout. Not inside a render pass.
  void transition(DeviceImage& image, VkImageLayout layout);
  // Orders attachment accesses at each pixel, inside a render pass.
  void by_region_barrier() const;
  void begin_render_pass(const PassShape& shape, const std::vector<DeviceImage*>& images,
                         const std::vector<VkClearValue>& clears, Rect area);
  void bind_descriptors(const PipelineLayout& layout, const HostSpan& buffer,
                        const std::vector<BoundInput>& inputs) const;
  void set_viewport(Size size, Rect scissor) const;
  void draw(const Pipeline& pipeline, const PipelineLayout& layout, const Mesh& mesh,
            const Constants& constants);

  // In the order of their passes. Dynamic rendering has none.
  const std::vector<Handle<VkFramebuffer>>& framebuffers() const { return framebuffers_; }

  void split(Split kind);
  // Submits everything, waits for it, and makes the downloads readable.
  void finish();

  const Device& device;
  FrameResources& resources;
  PassCache& passes;
  Pipelines& pipelines;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  std::vector<DeviceImage*> attachments;  // By the plan's indices.
  std::vector<DeviceImage*> resolve_targets;
  DeviceImage* post_subpass_target = nullptr;

 private:
  void begin_command_buffer();

  std::deque<DeviceImage> images_;
  std::vector<Handle<VkFramebuffer>> framebuffers_;
  std::vector<Pipeline> in_use_;
  std::vector<std::vector<VkCommandBuffer>> submits_{1};
  bool in_flight_ = false;
};

}  // namespace tileproof::gpu
