#include "gpu/pipelines.h"

#include "base/phase_clock.h"
#include "gpu/input_indices.h"
#include "gpu/translate.h"
#include "gpu/validation.h"

namespace tileproof::gpu {
namespace {

// A software driver keeps about two megabytes for each pipeline.
constexpr size_t kPipelinesKeptOnCpu = 72;
constexpr size_t kPipelinesKept = 1024;

VkPipelineColorBlendAttachmentState blend_state(const Target& target) {
  return {target.op != BlendOp::off,      to_vulkan(target.source),
          to_vulkan(target.destination),  to_vulkan(target.op),
          to_vulkan(target.source_alpha), to_vulkan(target.destination_alpha),
          to_vulkan(target.op),           target.mask};
}

VkStencilOpState stencil_state(const StencilState& ours) {
  return {.failOp = to_vulkan(ours.on_fail),
          .passOp = to_vulkan(ours.on_pass),
          .depthFailOp = to_vulkan(ours.on_depth_fail),
          .compareOp = to_vulkan(ours.test),
          .compareMask = ours.compare_mask,
          .writeMask = ours.writes() ? ours.write_mask : 0U,
          .reference = ours.reference};
}

VkPipelineDepthStencilStateCreateInfo depth_stencil_state(const PipelineKey& key) {
  const StencilState front = key.stencil.value_or(StencilState{});
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
          .depthTestEnable = key.depth.test.has_value(),
          .depthWriteEnable = key.depth.write,
          .depthCompareOp = to_vulkan(key.depth.test.value_or(Compare::always)),
          .stencilTestEnable = key.stencil.has_value(),
          .front = stencil_state(front),
          .back = stencil_state(key.back_stencil.value_or(front))};
}

struct StageModule {
  StageModule(const Device& device, VkShaderStageFlagBits stage, std::span<const uint32_t> spirv) {
    const VkShaderModuleCreateInfo source{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                          spirv.size_bytes(), spirv.data()};
    module = TILEPROOF_CREATE(device, ShaderModule, source);
    info = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module, "main"};
  }

  Handle<VkShaderModule> module;
  VkPipelineShaderStageCreateInfo info;
};

Handle<VkPipeline> compile_compute(const Device& device, const PipelineKey& key,
                                   VkPipelineLayout layout) {
  const StageModule shader(device, VK_SHADER_STAGE_COMPUTE_BIT, key.program.spirv(key.read));
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = shader.info,
                                         .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  device.vk.CreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
  return {device, pipeline, device.vk.DestroyPipeline};
}

Handle<VkPipeline> compile_graphics(const Device& device, const PipelineKey& key,
                                    VkPipelineLayout layout) {
  const StageModule vertex(device, VK_SHADER_STAGE_VERTEX_BIT, key.vertex_program->spirv(key.read));
  const StageModule fragment(device, VK_SHADER_STAGE_FRAGMENT_BIT,
                             with_input_indices(key.program.spirv(key.read), key.input_slots));
  const std::array stages{vertex.info, fragment.info};

  // Positions have a buffer of their own, which is all that a tiler's binning pass reads.
  const std::array<VkVertexInputBindingDescription, 2> buffers{
      {{0, key.unorm16_positions ? 8U : 12U}, {1, sizeof(Vertex)}}};
  const std::array<VkVertexInputAttributeDescription, 3> attributes{
      {{0, 0, key.unorm16_positions ? VK_FORMAT_R16G16B16A16_UNORM : VK_FORMAT_R32G32B32_SFLOAT},
       {1, 1, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Vertex, normal)},
       {2, 1, VK_FORMAT_R32_UINT, offsetof(Vertex, material)}}};
  const VkPipelineVertexInputStateCreateInfo input{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = count_of(buffers),
      .pVertexBindingDescriptions = buffers.data(),
      .vertexAttributeDescriptionCount = count_of(attributes),
      .pVertexAttributeDescriptions = attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkPipelineViewportStateCreateInfo viewport{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1,
      .scissorCount = 1};
  const VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .cullMode = to_vulkan(key.cull),
      .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
      .depthBiasEnable = key.depth.slope_bias != 0,
      .depthBiasSlopeFactor = key.depth.slope_bias,
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = static_cast<VkSampleCountFlagBits>(key.samples),
      .sampleShadingEnable = key.sample_shading,
      .minSampleShading = 1,
      .alphaToCoverageEnable = key.alpha_to_coverage};
  const VkPipelineDepthStencilStateCreateInfo depth_stencil = depth_stencil_state(key);

  std::vector<VkPipelineColorBlendAttachmentState> blends;
  blends.reserve(key.targets.size());
  for (const Target& target : key.targets) blends.push_back(blend_state(target));
  const float constant = key.blend_constant;
  VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = count_of(blends),
      .pAttachments = blends.data(),
      .blendConstants = {constant, constant, constant, constant}};
  if (key.raster_order) {
    blend.flags =
        VK_PIPELINE_COLOR_BLEND_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_BIT_EXT;
  }
  const std::array dynamic_states{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
  const VkPipelineDynamicStateCreateInfo dynamic{
      VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, count_of(dynamic_states),
      dynamic_states.data()};

  VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                    .stageCount = count_of(stages),
                                    .pStages = stages.data(),
                                    .pVertexInputState = &input,
                                    .pInputAssemblyState = &assembly,
                                    .pViewportState = &viewport,
                                    .pRasterizationState = &rasterization,
                                    .pMultisampleState = &multisample,
                                    .pDepthStencilState = &depth_stencil,
                                    .pColorBlendState = &blend,
                                    .pDynamicState = &dynamic,
                                    .layout = layout,
                                    .renderPass = key.render_pass,
                                    .subpass = key.subpass};
  VkPipelineRenderingCreateInfo rendering{.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                          .colorAttachmentCount = count_of(key.color_formats),
                                          .pColorAttachmentFormats = key.color_formats.data(),
                                          .depthAttachmentFormat = key.depth_format,
                                          .stencilAttachmentFormat = key.stencil_format};
  VkRenderingAttachmentLocationInfo locations = key.maps.location_info();
  VkRenderingInputAttachmentIndexInfo input_indices = key.maps.input_info();
  if (key.render_pass == VK_NULL_HANDLE) chain(info, rendering);
  if (!key.maps.locations.empty()) chain(info, locations);
  if (!key.maps.input_indices.empty()) chain(info, input_indices);

  // This rule is only for pipelines without that structure, which layer 1.4.341 overlooks.
  const KnownFalseAlarm remapped(!key.maps.input_indices.empty(),
                                 {"VUID-VkGraphicsPipelineCreateInfo-renderPass-09652"});
  VkPipeline pipeline = VK_NULL_HANDLE;
  device.vk.CreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
  return {device, pipeline, device.vk.DestroyPipeline};
}

}  // namespace

Bindings Bindings::of(const Interface& interface, Read read) {
  uint32_t inputs = uint32_t{interface.reads_depth} << interface.inputs.size();
  for (size_t i = 0; i < interface.inputs.size(); ++i) {
    inputs |= uint32_t{interface.inputs[i] != Scalar::unused} << i;
  }
  const uint32_t textures = all_ones(static_cast<int>(interface.textures.size()))
                            << interface.first_texture();
  return {
      read == Read::input ? inputs : 0, textures | (read == Read::texture ? inputs : 0),
      VkShaderStageFlags(interface.stage == ShaderStage::compute ? VK_SHADER_STAGE_COMPUTE_BIT
                                                                 : VK_SHADER_STAGE_FRAGMENT_BIT)};
}

VkDescriptorType Bindings::type_of(uint32_t image) const {
  return (input_attachments >> image) & 1 ? VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
                                          : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

VkShaderStageFlags Bindings::push_stages() const {
  return stage == VK_SHADER_STAGE_FRAGMENT_BIT ? stage | VK_SHADER_STAGE_VERTEX_BIT : stage;
}

VkRenderingAttachmentLocationInfo LocalReadMaps::location_info() const {
  return {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO, nullptr, count_of(locations),
          locations.data()};
}

VkRenderingInputAttachmentIndexInfo LocalReadMaps::input_info() const {
  return {VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO, nullptr, count_of(input_indices),
          input_indices.data(), depth_index == VK_ATTACHMENT_UNUSED ? nullptr : &depth_index};
}

Pipelines::Pipelines(const Device& device)
    : device_(device),
      pipelines_(device.capabilities.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU
                     ? kPipelinesKeptOnCpu
                     : kPipelinesKept) {}

const PipelineLayout& Pipelines::layout(const Bindings& bindings) {
  const std::scoped_lock lock(mutex_);
  PipelineLayout& entry = layouts_[bindings];
  if (entry.layout != VK_NULL_HANDLE) return entry;

  std::vector<VkDescriptorSetLayoutBinding> list{
      {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, bindings.stage}};
  const uint32_t images = bindings.input_attachments | bindings.textures;
  for (uint32_t image = 0; images >> image; ++image) {
    if ((images >> image) & 1)
      list.push_back({1 + image, bindings.type_of(image), 1, bindings.stage});
  }
  const VkDescriptorSetLayoutCreateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            nullptr, 0, count_of(list), list.data()};
  entry.bindings = bindings;
  entry.set = TILEPROOF_CREATE(device_, DescriptorSetLayout, set);
  const VkPushConstantRange push{bindings.push_stages(), 0, kPushBytes};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = 1,
                                        .pSetLayouts = entry.set.address(),
                                        .pushConstantRangeCount = 1,
                                        .pPushConstantRanges = &push};
  entry.layout = TILEPROOF_CREATE(device_, PipelineLayout, info);
  return entry;
}

Pipeline Pipelines::get(PipelineKey key) {
  return pipelines_.get(std::move(key), [this](const PipelineKey& wanted) {
    const PhaseTimer timer(Phase::compile);
    const PipelineLayout& bindings = layout(Bindings::of(wanted.program.interface(), wanted.read));
    CompiledPipeline made{(wanted.vertex_program ? compile_graphics : compile_compute)(
                              device_, wanted, bindings.layout),
                          &bindings};
    device_.name(VK_OBJECT_TYPE_PIPELINE, made.handle, wanted.program.name());
    return made;
  });
}

}  // namespace tileproof::gpu
