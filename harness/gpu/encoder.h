#pragma once

#include "gpu/frame_resources.h"
#include "gpu/images.h"
#include "gpu/pass_cache.h"
#include "gpu/pipelines.h"

namespace tileproof::gpu {

// What a command buffer is known to have for its next draw. Whatever is not here is bound anew.
struct Bound {
  struct Set {
    const SetLayout* layout = nullptr;
    std::vector<Descriptor> descriptors;
    VkDescriptorSet handle = VK_NULL_HANDLE;
    std::vector<uint32_t> dynamic_offsets;
  };
  using Sets = std::array<Set, kMostSets>;

  VkPipeline pipeline = VK_NULL_HANDLE;
  Sets sets;
  std::optional<ConstantWords> constants;
  std::vector<HostSpan> vertex_buffers;
  HostSpan indices;
  std::optional<DrawState> state;
  int samples = 0;
};

// Records commands into a submission, and keeps the objects that must outlive them.
class Encoder {
 public:
  Encoder(const Device& device, FrameResources& resources, PassCache& passes,
          Submission& submission, const Ways& ways)
      : device_(device),
        resources_(resources),
        passes_(passes),
        submission_(submission),
        ways_(ways) {}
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

  const Device& device() const { return device_; }
  FrameResources& resources() const { return resources_; }
  PassCache& passes() const { return passes_; }
  const Ways& ways() const { return ways_; }
  VkCommandBufferUsageFlags usage() const { return submission_.usage(); }
  void keep(std::shared_ptr<const void> object) { kept_.push_back(std::move(object)); }

  void split(Split kind) {
    submission_.split(kind);
    if (kind != Split::pass) bound = {};
    has_several_submits_ |= kind == Split::submit;
    if (has_several_submits_) signals_.clear();
  }

  // These are in barriers.cpp.
  void barrier(const Barrier& barrier) const;
  // Orders all earlier work before all later.
  void full_barrier() const;
  // Orders a surface's earlier uses before its next. Not inside a render pass. One that is
  // `replaced` need not keep its contents.
  void transition(Surface surface, const Access& next, bool is_replaced = false);

  // Under `events`, sets the event that the surface's next transition waits for, so that other work
  // can lie between the two. Not inside a render pass.
  void signal_written(Surface surface);

  // These are in render_passes.cpp.
  struct PassStart {
    std::vector<Surface> surfaces;
    std::vector<VkClearValue> clears;
    Rect area;
    bool has_secondaries = false;
  };
  void begin_render_pass(const PassShape& shape, const PassStart& start);
  void next_subpass(bool has_secondaries) const;
  void end_render_pass() const;

  // In the order of their passes. Dynamic rendering has none.
  const std::vector<VkFramebuffer>& framebuffers() const { return framebuffers_; }

  Bound bound;
  // Of a secondary outside any pass, whose transitions then come before it as a whole.
  Encoder* primary = nullptr;

 private:
  struct Signal {
    Surface surface;
    Access access;
    VkEvent event;
  };

  bool waits_by_event(Surface surface) const;
  VkEvent new_event();
  // Null if the surface has none. Afterwards no part of its image has one.
  VkEvent take_signal(Surface surface);
  // `set_earlier` may be null.
  void image_barrier(const Barrier& barrier, Surface surface, VkImageLayout from, VkImageLayout to,
                     VkEvent set_earlier);
  VkFramebuffer framebuffer_for(const PassShape& shape, const std::vector<Surface>& surfaces);

  const Device& device_;
  FrameResources& resources_;
  PassCache& passes_;
  Submission& submission_;
  const Ways ways_;
  std::vector<Signal> signals_;
  bool has_several_submits_ = false;
  std::vector<VkFramebuffer> framebuffers_;
  // By the render pass, and by what each knows of its images.
  std::map<std::pair<VkRenderPass, std::vector<uint64_t>>, Handle<VkFramebuffer>> made_;
  std::vector<std::shared_ptr<const void>> kept_;
};

// A submission, with the objects that its commands use.
struct Recorded {
  Recorded(const Device& device, FrameResources& resources, PassCache& passes,
           VkCommandBufferUsageFlags usage, const Ways& ways = {})
      : submission(resources.commands, usage, ways.has_sync2()),
        encoder(device, resources, passes, submission, ways) {}
  // A secondary command buffer for `primary`.
  Recorded(const Encoder& primary, const CommandPool& pool, VkCommandBufferUsageFlags more_usage,
           const VkCommandBufferInheritanceInfo& inherited)
      : submission(pool,
                   more_usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
                       ? more_usage
                       : primary.usage() | more_usage,
                   false, &inherited),
        encoder(primary.device(), primary.resources(), primary.passes(), submission,
                primary.ways()) {}

  Submission submission;
  Encoder encoder;
};

}  // namespace tileproof::gpu
