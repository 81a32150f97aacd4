// What draws need to know of a pipeline.
#pragma once

#include <map>

#include "pass.h"
#include "state.h"

namespace tileproof::layer {

// An input attachment of a pipeline.
struct Input {
  VkFormat format = VK_FORMAT_UNDEFINED;
  uint32_t colour = unused;  // Its place among the colour attachments, if it is one of them too.
  uint32_t index = unused;   // As the shader numbers it.
};

struct BoundPipeline {
  VkPipeline handle = VK_NULL_HANDLE;
  uint64_t serial = 0;  // Unlike a handle, it is never given again.
  VkPipelineLayout layout = VK_NULL_HANDLE;
  uint32_t own_set = 0;
  uint64_t interface_hash = 0;  // Equal where pipelines differ only in fixed-function state.
  DynamicStates dynamic_states;
  State baked = {};  // With the values that dynamic state overrides.
  uint32_t colours = 0;
  uint32_t written_colours = 0;  // A bit for each that the fragment shader has an output for.
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  std::vector<Input> inputs_read;
  bool discards = false;
  bool reads_own_target = false;
  bool reads_tile_images = false;
  bool remembers_reads = false;
  std::map<const Fault*, VkPipeline> twins;

  bool multisampled() const { return samples > VK_SAMPLE_COUNT_1_BIT; }
};

}  // namespace tileproof::layer
