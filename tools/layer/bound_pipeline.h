// What draws need to know of a pipeline.
#pragma once

#include <map>

#include "pass.h"

namespace tileproof::layer {

// An input attachment of a pipeline.
struct Input {
  VkFormat format = VK_FORMAT_UNDEFINED;
  uint32_t colour = unused;  // Its place among the colour attachments, if it is one of them too.
  uint32_t index = unused;   // As the shader numbers it.
};

struct BoundPipeline {
  VkPipeline handle = VK_NULL_HANDLE;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  uint32_t own_set = 0;
  uint64_t interface_hash = 0;  // Equal where pipelines differ only in fixed-function state.
  VkPipelineDepthStencilStateCreateInfo depth = {};
  std::vector<Input> inputs_read;
  bool dynamic_scissor = false;
  bool multisampled = false;
  bool discards = false;
  bool reads_own_target = false;
  bool reads_tile_images = false;
  bool remembers_reads = false;
  std::map<const Fault*, VkPipeline> twins;

  bool writes_depth() const { return depth.depthTestEnable && depth.depthWriteEnable; }
};

}  // namespace tileproof::layer
