#pragma once

#include "gpu/frame_resources.h"
#include "gpu/images.h"
#include "gpu/pass_cache.h"
#include "gpu/pipelines.h"

namespace tileproof::gpu {

struct BoundImage {
  uint32_t index;
  VkImageView view;
  VkImageLayout layout;
  Filter filter = Filter::nearest;

  bool operator==(const BoundImage&) const = default;
};

// Records commands into a submission, and keeps the objects that must outlive them.
class Encoder {
 public:
  Encoder(const Device& device, FrameResources& resources, PassCache& passes,
          Submission& submission)
      : device_(device), resources_(resources), passes_(passes), submission_(submission) {}
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;

  // Records one command of the device's table.
  template <class Command, class... Arguments>
  void record(Command DeviceTable::* command, Arguments... arguments) const {
    (device_.vk.*command)(submission_.commands(), arguments...);
  }

  // Brackets what `body` records, for capture tools.
  template <class Body>
  void labelled(const std::string& name, Body body) const {
    const VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr,
                                     name.c_str()};
    if (device_.takes_names()) record(&DeviceTable::CmdBeginDebugUtilsLabelEXT, &label);
    body();
    if (device_.takes_names()) record(&DeviceTable::CmdEndDebugUtilsLabelEXT);
  }

  FrameResources& resources() const { return resources_; }
  void split(Split kind) { submission_.split(kind); }

  // Orders a surface's earlier uses before its next, in a new layout. Not inside a render pass.
  void transition(Surface surface, VkImageLayout layout) const;
  void memory_barrier(VkPipelineStageFlags from_stages, VkAccessFlags writes,
                      VkPipelineStageFlags to_stages, VkAccessFlags accesses,
                      VkDependencyFlags flags = 0) const;
  // Orders attachment accesses at each pixel, inside a render pass.
  void by_region_barrier() const;

  void begin_render_pass(const PassShape& shape, const std::vector<Surface>& surfaces,
                         const std::vector<VkClearValue>& clears, Rect area);
  void set_viewport(Size size, Rect scissor) const;
  // With an empty buffer for a program that has none.
  void bind_descriptors(const PipelineLayout& layout, HostSpan buffer,
                        const std::vector<BoundImage>& images) const;
  void draw(const Pipeline& pipeline, const Draw& draw);
  void dispatch(const Pipeline& pipeline, const Invocation& invocation,
                std::array<uint32_t, 3> groups);

  // In the order of their passes. Dynamic rendering has none.
  const std::vector<Handle<VkFramebuffer>>& framebuffers() const { return framebuffers_; }

 private:
  void push_constants(const Pipeline& pipeline, const Invocation& invocation,
                      const Matrix& transform) const;

  const Device& device_;
  FrameResources& resources_;
  PassCache& passes_;
  Submission& submission_;
  std::vector<Handle<VkFramebuffer>> framebuffers_;
  std::vector<Pipeline> in_use_;
};

// A submission, with the objects that its commands use.
struct Recorded {
  Recorded(const Device& device, FrameResources& resources, PassCache& passes,
           VkCommandBufferUsageFlags usage)
      : submission(resources.commands, usage), encoder(device, resources, passes, submission) {}

  Submission submission;
  Encoder encoder;
};

}  // namespace tileproof::gpu
