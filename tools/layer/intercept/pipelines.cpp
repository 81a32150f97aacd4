// Shader modules and graphics pipelines. Shaders are patched for each pipeline that uses them.
#include "bins.h"
#include "intercept/intercept.h"
#include "pipeline.h"

namespace tileproof::layer {
namespace {

Registry<Words> shader_code;
Registry<uint32_t> own_set_numbers;
Registry<BoundPipeline> pipelines;

VkResult create_module(const Device& device, const Words& words, VkShaderModule* out,
                       const VkAllocationCallbacks* allocator = nullptr) {
  const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = words.size() * sizeof(uint32_t),
                                      .pCode = words.data()};
  return device.CreateShaderModule(device.handle, &info, allocator, out);
}

VkResult create_shader(VkDevice handle, const VkShaderModuleCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkShaderModule* out) {
  const size_t count = info->codeSize / sizeof(uint32_t);
  const Words words(info->pCode, info->pCode + count);
  Words for_driver = words;
  if (wanted(&Hooks::own_descriptors)) {
    // The driver must never see a tile image, not even in a module that no pipeline will get.
    Pipeline stand_in{.fragment = Shader(words)};
    if (lower_tile_images(stand_in)) for_driver = stand_in.fragment.words();
  }
  const VkResult result = create_module(device_of(handle), for_driver, out, allocator);
  if (result == VK_SUCCESS) shader_code[*out] = words;
  return result;
}

VkResult create_layout(VkDevice handle, const VkPipelineLayoutCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkPipelineLayout* out) {
  const Device& device = device_of(handle);
  std::vector sets(info->pSetLayouts, info->pSetLayouts + info->setLayoutCount);
  if (device.own_set_layout) sets.push_back(device.own_set_layout);
  VkPipelineLayoutCreateInfo edited = *info;
  edited.setLayoutCount = sets.size();
  edited.pSetLayouts = sets.data();
  const VkResult result = device.CreatePipelineLayout(handle, &edited, allocator, out);
  if (result == VK_SUCCESS) own_set_numbers[*out] = info->setLayoutCount;
  return result;
}

// The structures of dynamic rendering, copied so that they can be chained anew.
struct RenderingChain {
  VkPipelineRenderingCreateInfo formats{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO};
  VkRenderingAttachmentLocationInfo locations{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO};
  VkRenderingInputAttachmentIndexInfo inputs{
      VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO};

  template <class T>
  static bool take(const void* chain, T& copy) {
    const T* found = find_in_chain<T>(chain, copy.sType);
    if (found) copy = *found;
    copy.pNext = nullptr;
    return found;
  }

  explicit RenderingChain(const void* chain) {
    take(chain, formats);
    take(chain, locations);
    if (take(chain, inputs)) locations.pNext = &inputs;
    formats.pNext = &locations;
  }
};

void take_targets(Pipeline& pipeline, const RenderingChain& chain) {
  pipeline.dynamic = true;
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

Shader* shader_for(Pipeline& pipeline, VkShaderStageFlagBits stage) {
  if (stage == VK_SHADER_STAGE_VERTEX_BIT) return &pipeline.vertex;
  return stage == VK_SHADER_STAGE_FRAGMENT_BIT ? &pipeline.fragment : nullptr;
}

uint64_t interface_hash(const Pipeline& pipeline, const VkGraphicsPipelineCreateInfo& info) {
  auto hash = reinterpret_cast<uint64_t>(info.layout);
  const auto add = [&](const Words& words) {
    for (const uint32_t next : words) hash = (hash ^ next) * 0x100000001B3;
  };
  add(pipeline.vertex.words());
  add(pipeline.fragment.words());
  add(pipeline.locations);
  add({pipeline.dynamic_viewport, pipeline.dynamic_scissor});
  for (const Input& input : pipeline.inputs) add({input.colour});
  const VkPipelineVertexInputStateCreateInfo* vertices = info.pVertexInputState;
  for (uint32_t i = 0; vertices && i < vertices->vertexBindingDescriptionCount; ++i) {
    add({vertices->pVertexBindingDescriptions[i].stride});
  }
  return hash;
}

BoundPipeline summarise(const Pipeline& pipeline, const VkGraphicsPipelineCreateInfo& info,
                        VkPipeline handle) {
  return {.handle = handle,
          .layout = info.layout,
          .own_set = pipeline.own_set,
          .interface_hash = interface_hash(pipeline, info),
          .depth = pipeline.depth,
          .inputs_read = pipeline.inputs_read(),
          .dynamic_scissor = pipeline.dynamic_scissor,
          .multisampled = pipeline.multisampled(),
          .discards = pipeline.fragment.discards(),
          .reads_own_target = pipeline.reads_own_target(),
          .reads_tile_images = pipeline.reads_tile_images,
          .remembers_reads = pipeline.remembers_reads};
}

VkResult create_pipeline(const Device& device, VkPipelineCache cache,
                         VkGraphicsPipelineCreateInfo info, const VkAllocationCallbacks* allocator,
                         VkPipeline* out) {
  Pipeline pipeline{.subpass = info.subpass, .own_set = own_set_numbers[info.layout]};
  if (info.pMultisampleState) {
    pipeline.multisample = *info.pMultisampleState;
    info.pMultisampleState = &pipeline.multisample;
  }
  for (uint32_t i = 0; info.pDynamicState && i < info.pDynamicState->dynamicStateCount; ++i) {
    pipeline.dynamic_viewport |= info.pDynamicState->pDynamicStates[i] == VK_DYNAMIC_STATE_VIEWPORT;
    pipeline.dynamic_scissor |= info.pDynamicState->pDynamicStates[i] == VK_DYNAMIC_STATE_SCISSOR;
  }
  RenderingChain chain(info.pNext);
  if (info.renderPass) {
    take_targets(pipeline, pass_of(info.renderPass));
  } else {
    take_targets(pipeline, chain);
  }
  // Vulkan lets the pointers to state that has no attachment dangle.
  VkPipelineColorBlendStateCreateInfo blend{};
  if (!pipeline.colours.empty() && info.pColorBlendState) {
    blend = *info.pColorBlendState;
    pipeline.blends.assign(blend.pAttachments, blend.pAttachments + blend.attachmentCount);
    pipeline.blend_flags = blend.flags;
    info.pColorBlendState = &blend;
  }
  if (pipeline.depth_format && info.pDepthStencilState) {
    pipeline.depth = *info.pDepthStencilState;
    info.pDepthStencilState = &pipeline.depth;
  }
  if (info.pRasterizationState) {
    pipeline.rasterization = *info.pRasterizationState;
    info.pRasterizationState = &pipeline.rasterization;
  }
  std::vector stages(info.pStages, info.pStages + info.stageCount);
  for (const auto& stage : stages) {
    Shader* shader = shader_for(pipeline, stage.stage);
    if (shader && stage.module) *shader = Shader(shader_code[stage.module]);
  }

  if (chain.locations.pColorAttachmentLocations && wanted(&Hooks::locations)) {
    fire(&Hooks::locations, pipeline.locations);
    chain.locations.pColorAttachmentLocations = pipeline.locations.data();
    info.pNext = &chain.formats;
  }
  fire(&Hooks::pipeline, pipeline);

  const auto build = [&](const VkAllocationCallbacks* callbacks, VkPipeline* built) {
    blend.flags = pipeline.blend_flags;
    blend.pAttachments = pipeline.blends.data();
    const bool edited = wanted(&Hooks::pipeline) || wanted(&Hooks::twin);
    std::vector<VkShaderModule> patched;
    for (auto& stage : stages) {
      const Shader* shader = shader_for(pipeline, stage.stage);
      if (!shader || !stage.module || !edited) continue;
      must(create_module(device, shader->words(), &stage.module));
      patched.push_back(stage.module);
    }
    info.pStages = stages.data();
    const VkResult result =
        device.CreateGraphicsPipelines(device.handle, cache, 1, &info, callbacks, built);
    for (auto module : patched) device.DestroyShaderModule(device.handle, module, nullptr);
    return result;
  };
  if (const VkResult result = build(allocator, out)) return result;
  BoundPipeline& bound = pipelines[*out] = summarise(pipeline, info, *out);

  for (const Fault* fault : chosen_faults()) {
    if (!fault->hooks.twin) continue;
    const Pipeline original = pipeline;
    if (fault->hooks.twin(pipeline)) must(build(nullptr, &bound.twins[fault]));
    pipeline = original;
  }
  return VK_SUCCESS;
}

void destroy_pipeline(VkDevice handle, VkPipeline pipeline,
                      const VkAllocationCallbacks* allocator) {
  const Device& device = device_of(handle);
  for (const auto& [fault, twin] : pipelines[pipeline].twins) {
    device.DestroyPipeline(handle, twin, nullptr);
  }
  pipelines.erase(pipeline);
  device.DestroyPipeline(handle, pipeline, allocator);
}

VkResult create_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                          const VkGraphicsPipelineCreateInfo* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* out) {
  VkResult overall = VK_SUCCESS;
  for (uint32_t i = 0; i < count; ++i) {
    const VkResult result = create_pipeline(device_of(handle), cache, infos[i], allocator, out + i);
    if (result != VK_SUCCESS) overall = result;
  }
  return overall;
}

const Intercepts intercepts{
    {"vkCreateShaderModule", create_shader},
    {"vkCreatePipelineLayout", create_layout},
    {"vkCreateGraphicsPipelines", create_pipelines},
    {"vkDestroyPipeline", destroy_pipeline},
};

}  // namespace

BoundPipeline& pipeline_of(VkPipeline pipeline) { return pipelines[pipeline]; }

Input Pipeline::input_read_by(const Instruction& instruction) const {
  if (instruction.op != Op::OpImageRead) return {};
  const Id image = instruction.operands[0];
  const Instruction type = fragment.definition(fragment.definition(image).type);
  if (type.op != Op::OpTypeImage || type.operands[1] != word(spv::Dim::SubpassData)) return {};
  const uint32_t index = fragment.image_slot(image, spv::Decoration::InputAttachmentIndex);
  // With dynamic rendering, an input without an index is the depth or stencil attachment.
  if (index == absent) return {depth_format};
  return index < inputs.size() ? inputs[index] : Input{};
}

bool Pipeline::writes(uint32_t colour) const {
  return colour < blends.size() && blends[colour].colorWriteMask &&
         fragment.variable_at(spv::StorageClass::Output, locations[colour]);
}

std::vector<Input> Pipeline::inputs_read() const {
  std::vector<Input> read;
  for (const Instruction& instruction : fragment.body) {
    if (const Input input = input_read_by(instruction); input.format) read.push_back(input);
  }
  std::ranges::sort(read, {}, &Input::index);
  return read;
}

bool Pipeline::reads_own_target() const {
  for (const Instruction& instruction : fragment.body) {
    if (writes(input_read_by(instruction).colour)) return true;
  }
  return false;
}

}  // namespace tileproof::layer
