#pragma once

#include "driver.h"
#include "formats.h"
#include "pass.h"

namespace tileproof::layer {

// The bindings of the descriptor set that the layer adds; colour attachments come first.
enum OwnBinding : uint32_t { depth_binding = 8, stencil_binding, memo_binding, stamp_binding };

// What draws need to know of a pipeline.
struct BoundPipeline {
  VkPipelineLayout layout = VK_NULL_HANDLE;
  uint32_t own_set = 0;
  bool reads_own_target = false;
  bool reads_multisampled_input = false;
  bool reads_tile_images = false;
  bool remembers_reads = false;
};

struct HostBuffer {
  VkBuffer handle = VK_NULL_HANDLE;
  uint32_t* words = nullptr;
};

struct ClearCommand {
  std::vector<VkClearAttachment> attachments;
  std::vector<VkClearRect> rects;
};

// What a command buffer has recorded so far.
struct Totals {
  uint64_t draws = 0;
  uint64_t passes = 0;
  uint64_t barriers = 0;
  uint64_t bytes_loaded = 0;
  uint64_t bytes_stored = 0;
  bool read_own_target = false;
  bool read_multisampled_input = false;
};

// A command buffer being recorded, and the commands that faults add to it.
class Recorder {
 public:
  Recorder(Device& owner, VkCommandBuffer buffer) : device(owner), commands(buffer) {}
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  Device& device;
  VkCommandBuffer commands;
  Totals totals;
  BoundPipeline pipeline;
  bool began_with_profiling_lock = false;

  bool in_pass = false;
  Pass pass;
  uint32_t subpass_index = 0;
  uint32_t vertices_in_pass = 0;
  uint32_t draws_in_subpass = 0;
  uint32_t barriers_in_subpass = 0;
  ClearCommand held_clear;  // Recorded after the next draw, or else as the subpass ends.
  HostBuffer memo;          // Of remembered input attachment reads; one for each subpass.

  const Subpass& subpass() const { return pass.subpasses[subpass_index]; }

  // Inside a pass.
  void fill(uint32_t colour, const std::vector<VkRect2D>& rects, VkClearColorValue value);
  void release_held_clear();
  void bind_own_set(std::vector<VkWriteDescriptorSet> writes);

  // Outside one. A surface is in `layout` before and after; copies stay in GENERAL.
  void transition(const Surface& surface, VkImageLayout from, VkImageLayout to);
  void wait_for_all();
  Surface save(const Surface& surface, VkImageLayout layout);
  void copy(const Surface& from, const Surface& to, VkRect2D rect);  // Both in GENERAL.
  void restore(const Surface& saved, const Surface& surface, VkImageLayout layout, VkRect2D rect);
  void clear(const Surface& saved, VkImageAspectFlags aspects, VkClearValue value);
  void scribble(const Surface& surface, VkImageLayout layout, VkRect2D rect,
                VkImageAspectFlags aspects = ~0U);
  void dispatch(const std::vector<uint32_t>& spirv, VkBuffer buffer, VkExtent2D groups);

  // These live until the command buffer is recorded again.
  HostBuffer host_buffer(VkDeviceSize size);
  VkImageView view(const Surface& surface, VkImageAspectFlags aspect);

 private:
  VkDeviceMemory allocate(VkDeviceSize size);
  VkDescriptorSet descriptor_set(VkDescriptorSetLayout layout,
                                 std::vector<VkWriteDescriptorSet>& writes);

  std::vector<VkImageView> views_;
  std::vector<VkImage> images_;
  std::vector<VkBuffer> buffers_;
  std::vector<VkDeviceMemory> memory_;
  std::vector<VkDescriptorPool> pools_;
  std::vector<VkPipeline> pipelines_;
  std::vector<VkPipelineLayout> layouts_;
};

VkDescriptorSetLayout create_own_set_layout(const Device& device);
VkWriteDescriptorSet buffer_write(uint32_t binding, const VkDescriptorBufferInfo& buffer);
VkClearValue junk_for(VkFormat format);

}  // namespace tileproof::layer
