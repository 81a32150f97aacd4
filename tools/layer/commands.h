// Commands as faults see them. Each stands for all its forms, and a hook may edit it.
#pragma once

#include "pass.h"
#include "state.h"

namespace tileproof::layer {

struct ClearCommand {
  std::vector<VkClearAttachment> attachments;
  std::vector<VkClearRect> rects;
};

struct IndirectDraws {
  VkBuffer buffer = VK_NULL_HANDLE;  // Null if the draw is direct.
  VkDeviceSize offset = 0;
  uint32_t draws = 0;  // With a count buffer, the most.
  uint32_t stride = 0;
  VkBuffer count_buffer = VK_NULL_HANDLE;
  VkDeviceSize count_offset = 0;
};

struct DrawCommand {
  bool indexed = false;
  // An indirect draw's are in its buffer, and read as 0 here.
  uint32_t count = 0;  // Of vertices or indices, as is `first`.
  uint32_t instances = 0;
  uint32_t first = 0;
  uint32_t first_instance = 0;
  int32_t vertex_offset = 0;
  IndirectDraws indirect;
  VkDeviceSize indirect_bytes = 0;  // The size of a counted draw's whole buffer.

  bool happens = true;
  State state = {};      // An edit lasts for this draw, and reaches only buffers and dynamic state.
  VkRect2D struck = {};  // Set through `Recorder::divert`.
  VkPipeline stand_in = VK_NULL_HANDLE;     // What draws there, if anything does.
  void (*edit_stand_in)(State&) = nullptr;  // Changes the dynamic state there.
};

struct DispatchCommand {
  VkExtent3D groups = {};
  VkExtent3D base = {};
  VkBuffer indirect = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
};

struct SetBinding {
  VkPipelineLayout layout = VK_NULL_HANDLE;
  uint32_t first = 0;
  std::vector<VkDescriptorSet> sets;
  std::vector<uint32_t> dynamic_offsets;
};

struct DescriptorPush {
  VkPipelineLayout layout = VK_NULL_HANDLE;
  uint32_t set = 0;
  VkDescriptorUpdateTemplate with_template = VK_NULL_HANDLE;
  uint64_t bindings = 0;  // A bit for each that it writes, if it has no template.
  bool happens = true;
};

struct ConstantPush {
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkShaderStageFlags stages = 0;
  uint32_t offset = 0;
  std::vector<char> bytes;
  bool happens = true;
};

// One region. An end that is an image is given by its first surface, and a buffer by none.
template <class Region>
struct Transfer {
  Region region;
  Surface from;
  Surface to;
  VkImageLayout to_layout = VK_IMAGE_LAYOUT_UNDEFINED;
  VkBuffer to_buffer = VK_NULL_HANDLE;
  VkFilter filter = VK_FILTER_NEAREST;
  bool second_form = false;  // It came by a `2` command.
  bool happens = true;
};

struct BufferUpdate {
  VkBuffer buffer;
  VkDeviceSize offset;
  std::vector<char> bytes;
};

// What a barrier outside a pass does to one level and layer.
struct ImageBarrier {
  Surface surface;
  VkImageLayout from;
  VkImageLayout to;
  VkPipelineStageFlags2 source_stages;
  VkPipelineStageFlags2 target_stages;
  bool by_event;
  uint32_t first_level = 0;  // Of the whole barrier.
};

// Of occlusion queries.
struct QueryCopy {
  uint32_t first;
  uint32_t count;
  VkBuffer buffer;
  VkDeviceSize offset;
  VkDeviceSize stride;
  VkQueryResultFlags flags;
};

struct OcclusionQuery {
  VkQueryControlFlags flags = 0;
  uint32_t subpasses_begun = 0;                           // While it was active.
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;  // Of its last draw.
  bool only_tested_depth = false;                         // The same.
};

}  // namespace tileproof::layer
