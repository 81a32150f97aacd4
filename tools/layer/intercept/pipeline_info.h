// A graphics pipeline's create info, taken apart for the faults and put together again.
#pragma once

#include "pipeline.h"

namespace tileproof::layer {

// The structures of dynamic rendering, copied so that they can be chained anew.
struct RenderingChain {
  explicit RenderingChain(const void* chain);
  RenderingChain(const RenderingChain&) = delete;
  RenderingChain& operator=(const RenderingChain&) = delete;

  VkPipelineRenderingCreateInfo formats{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO};
  VkRenderingAttachmentLocationInfo locations{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO};
  VkRenderingInputAttachmentIndexInfo inputs{
      VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO};
};

class PipelineInfo {
 public:
  explicit PipelineInfo(const VkGraphicsPipelineCreateInfo& given);

  Pipeline pipeline;  // Without its shaders.

  bool maps_locations() const { return chain_.locations.pColorAttachmentLocations; }
  // It points into this object, and still has the application's stages.
  VkGraphicsPipelineCreateInfo assemble();

 private:
  void take_vertex_input();
  void take_viewport();
  void take_blending();

  VkGraphicsPipelineCreateInfo given_;  // Null for each pointer that Vulkan ignores.
  RenderingChain chain_;
  VkPipelineVertexInputStateCreateInfo vertices_ = {};
  std::vector<VkVertexInputBindingDescription> bindings_;
  VkPipelineViewportStateCreateInfo viewports_ = {};
  VkPipelineColorBlendStateCreateInfo blending_ = {};
};

}  // namespace tileproof::layer
