#pragma once

#include "bound_pipeline.h"
#include "formats.h"
#include "pass.h"
#include "spirv_module.h"

namespace tileproof::layer {

// A graphics pipeline on its way to the driver. Faults edit its state and shaders in place.
struct Pipeline {
  bool dynamic = false;  // It is for dynamic rendering.
  bool from_saved_cache = false;
  uint32_t view_mask = 0;
  uint32_t subpass = 0;
  std::vector<VkFormat> colours;
  std::vector<uint32_t> locations;  // Of each colour attachment.
  std::vector<Input> inputs;        // By input attachment index.
  VkFormat depth_format = VK_FORMAT_UNDEFINED;
  std::vector<VkPipelineColorBlendAttachmentState> blends;
  VkPipelineColorBlendStateCreateFlags blend_flags = 0;
  VkPipelineDepthStencilStateCreateInfo depth = {};
  VkPipelineMultisampleStateCreateInfo multisample = {};
  VkPipelineRasterizationStateCreateInfo rasterization = {};
  VkPipelineInputAssemblyStateCreateInfo assembly = {};
  VertexInput vertex_input = {};
  uint32_t strides[most_vertex_inputs] = {};
  VkViewport viewport = {};
  VkRect2D scissor = {};
  VkSampleMask sample_mask = ~0U;
  float blend_constants[4] = {};
  DynamicStates dynamic_states;  // The driver ignores what the members above say of these.
  VkExtent2D bin = {};           // Of the passes that it can be used in.
  Shader vertex;
  Shader fragment;
  uint32_t own_set = 0;  // The number of the layer's descriptor set.
  bool reads_tile_images = false;
  bool remembers_reads = false;

  bool multisampled() const { return multisample.rasterizationSamples > VK_SAMPLE_COUNT_1_BIT; }
  bool ordered() const {
    return blend_flags &
           VK_PIPELINE_COLOR_BLEND_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_BIT_EXT;
  }
  // What an instruction reads, if it is an input attachment read; otherwise no format.
  Input input_read_by(const Instruction& instruction) const;
  // Where the state is dynamic, these two say whether it may.
  bool writes(uint32_t colour) const;
  bool blends_into(uint32_t colour) const;
  std::vector<Input> inputs_read() const;  // In the order of their indices.
  bool reads_own_target() const;

  // Its fixed-function state in the form that draws have, and back.
  State baked();
  void bake(State state);
};

// Turns the fragment shader's tile image reads into input attachment reads, if it has any.
bool lower_tile_images(Pipeline& pipeline);

}  // namespace tileproof::layer
