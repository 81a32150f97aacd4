#include "intercept/pipeline_info.h"

#include "bins.h"
#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

template <class T>
bool take_link(const void* chain, T& copy) {
  const T* found = find_in_chain<T>(chain, copy.sType);
  if (found) copy = *found;
  copy.pNext = nullptr;
  return found;
}

void take_targets(Pipeline& pipeline, const RenderingChain& chain) {
  pipeline.dynamic = true;
  pipeline.view_mask = chain.formats.viewMask;
  pipeline.depth_format = chain.formats.depthAttachmentFormat
                              ? chain.formats.depthAttachmentFormat
                              : chain.formats.stencilAttachmentFormat;
  const auto add_input = [&](uint32_t index, Input input) {
    if (index == unused) return;
    if (index >= pipeline.inputs.size()) pipeline.inputs.resize(index + 1);
    input.index = index;
    pipeline.inputs[index] = input;
  };
  const uint32_t* locations = chain.locations.pColorAttachmentLocations;
  const uint32_t* inputs = chain.inputs.pColorAttachmentInputIndices;
  for (uint32_t i = 0; i < chain.formats.colorAttachmentCount; ++i) {
    pipeline.colours.push_back(chain.formats.pColorAttachmentFormats[i]);
    pipeline.locations.push_back(locations ? locations[i] : i);
    add_input(inputs ? inputs[i] : i, {pipeline.colours[i], i});
  }
  for (const uint32_t* index :
       {chain.inputs.pDepthInputAttachmentIndex, chain.inputs.pStencilInputAttachmentIndex}) {
    if (index) add_input(*index, {pipeline.depth_format});
  }
  int bits = describe(pipeline.depth_format).total_bits();
  for (const VkFormat format : pipeline.colours) bits += describe(format).total_bits();
  pipeline.bin = bin_size(bits * pipeline.multisample.rasterizationSamples);
}

void take_targets(Pipeline& pipeline, const Pass& pass) {
  const Subpass& subpass = pass.subpasses[pipeline.subpass];
  const auto format_of = [&](uint32_t index) {
    return index == unused ? VK_FORMAT_UNDEFINED : pass.attachments[index].format;
  };
  pipeline.view_mask = subpass.view_mask;
  pipeline.bin = bin_size(pass);
  pipeline.depth_format = format_of(subpass.depth);
  for (const uint32_t index : subpass.colours) {
    pipeline.locations.push_back(pipeline.colours.size());
    pipeline.colours.push_back(format_of(index));
  }
  for (const uint32_t index : subpass.inputs) {
    pipeline.inputs.push_back(
        {format_of(index), unused, static_cast<uint32_t>(pipeline.inputs.size())});
    for (uint32_t i = 0; i < subpass.colours.size(); ++i) {
      if (index != unused && subpass.colours[i] == index) pipeline.inputs.back().colour = i;
    }
  }
}

}  // namespace

RenderingChain::RenderingChain(const void* chain) {
  take_link(chain, formats);
  take_link(chain, locations);
  if (take_link(chain, inputs)) locations.pNext = &inputs;
  formats.pNext = &locations;
}

PipelineInfo::PipelineInfo(const VkGraphicsPipelineCreateInfo& given)
    : pipeline{.subpass = given.subpass}, given_(given), chain_(given.pNext) {
  if (const auto* dynamic = given.pDynamicState) {
    pipeline.dynamic_states.listed.assign(dynamic->pDynamicStates,
                                          dynamic->pDynamicStates + dynamic->dynamicStateCount);
  }
  const DynamicStates& dynamic = pipeline.dynamic_states;
  if (given.pInputAssemblyState) pipeline.assembly = *given.pInputAssemblyState;
  if (given.pRasterizationState) pipeline.rasterization = *given.pRasterizationState;
  // Vulkan lets the pointers to state that can have no effect dangle.
  if (pipeline.rasterization.rasterizerDiscardEnable &&
      !dynamic.has(VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE)) {
    given_.pViewportState = nullptr;
    given_.pMultisampleState = nullptr;
    given_.pDepthStencilState = nullptr;
    given_.pColorBlendState = nullptr;
  }
  if (given_.pMultisampleState) {
    pipeline.multisample = *given.pMultisampleState;
    const VkSampleMask* mask = pipeline.multisample.pSampleMask;
    if (mask && !dynamic.has(VK_DYNAMIC_STATE_SAMPLE_MASK_EXT)) pipeline.sample_mask = *mask;
  }
  if (given.renderPass) {
    take_targets(pipeline, pass_of(given.renderPass));
  } else {
    take_targets(pipeline, chain_);
  }
  if (!pipeline.depth_format) given_.pDepthStencilState = nullptr;
  if (pipeline.colours.empty()) given_.pColorBlendState = nullptr;
  if (dynamic.has(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT)) given_.pVertexInputState = nullptr;

  if (given_.pDepthStencilState) pipeline.depth = *given.pDepthStencilState;
  if (given_.pVertexInputState) take_vertex_input();
  if (given_.pViewportState) take_viewport();
  if (given_.pColorBlendState) take_blending();
}

void PipelineInfo::take_vertex_input() {
  vertices_ = *given_.pVertexInputState;
  pipeline.vertex_input = describe_vertex_input(
      std::span(vertices_.pVertexBindingDescriptions, vertices_.vertexBindingDescriptionCount),
      std::span(vertices_.pVertexAttributeDescriptions, vertices_.vertexAttributeDescriptionCount),
      pipeline.strides);
}

void PipelineInfo::take_viewport() {
  viewports_ = *given_.pViewportState;
  if (!pipeline.dynamic_states.has_viewport()) pipeline.viewport = viewports_.pViewports[0];
  if (!pipeline.dynamic_states.has_scissor()) pipeline.scissor = viewports_.pScissors[0];
  if (viewports_.viewportCount == 1) viewports_.pViewports = &pipeline.viewport;
  if (viewports_.scissorCount == 1) viewports_.pScissors = &pipeline.scissor;
}

void PipelineInfo::take_blending() {
  blending_ = *given_.pColorBlendState;
  pipeline.blend_flags = blending_.flags;
  std::ranges::copy(blending_.blendConstants, pipeline.blend_constants);
  // With all of their state dynamic, the attachments may be left out.
  pipeline.blends.resize(pipeline.colours.size());
  if (!blending_.pAttachments) return;
  std::copy_n(blending_.pAttachments,
              std::min<size_t>(blending_.attachmentCount, pipeline.blends.size()),
              pipeline.blends.begin());
}

VkGraphicsPipelineCreateInfo PipelineInfo::assemble() {
  VertexInput& input = pipeline.vertex_input;
  bindings_.clear();
  for (uint32_t i = 0; i < most_vertex_inputs; ++i) {
    const auto rate = static_cast<VkVertexInputRate>(input.per_instance >> i & 1);
    if (input.uses(i)) bindings_.push_back({i, pipeline.strides[i], rate});
  }
  vertices_.vertexBindingDescriptionCount = bindings_.size();
  vertices_.pVertexBindingDescriptions = bindings_.data();
  vertices_.vertexAttributeDescriptionCount = input.attribute_count;
  vertices_.pVertexAttributeDescriptions = input.attribute_list;
  blending_.flags = pipeline.blend_flags;
  blending_.attachmentCount = pipeline.blends.size();
  blending_.pAttachments = pipeline.blends.data();
  std::ranges::copy(pipeline.blend_constants, blending_.blendConstants);
  if (pipeline.multisample.rasterizationSamples <= VK_SAMPLE_COUNT_32_BIT) {
    pipeline.multisample.pSampleMask = &pipeline.sample_mask;
  }

  VkGraphicsPipelineCreateInfo info = given_;
  if (info.pVertexInputState) info.pVertexInputState = &vertices_;
  if (info.pInputAssemblyState) info.pInputAssemblyState = &pipeline.assembly;
  if (info.pViewportState) info.pViewportState = &viewports_;
  if (info.pRasterizationState) info.pRasterizationState = &pipeline.rasterization;
  if (info.pMultisampleState) info.pMultisampleState = &pipeline.multisample;
  if (info.pDepthStencilState) info.pDepthStencilState = &pipeline.depth;
  if (info.pColorBlendState) info.pColorBlendState = &blending_;
  if (maps_locations() && wanted(&Hooks::locations)) {
    chain_.locations.pColorAttachmentLocations = pipeline.locations.data();
    info.pNext = &chain_.formats;
  }
  return info;
}

}  // namespace tileproof::layer
