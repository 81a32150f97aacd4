#include "gpu/compile.h"

#include "gpu/input_indices.h"
#include "gpu/spirv_edits.h"
#include "gpu/translate.h"
#include "gpu/validation.h"
#include "plan/link.h"

namespace tileproof::gpu {
namespace {

struct StageModule {
  StageModule(const Device& device, VkShaderStageFlagBits stage, std::span<const uint32_t> given,
              const Program& program, const Bindings& bindings) {
    const Interface& interface = program.interface();
    if (device.scribe) device.scribe->note_program(program);
    const std::vector<uint32_t> spirv = with_bindings(given, bindings);
    const VkShaderModuleCreateInfo source{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                          spirv.size() * sizeof spirv[0], spirv.data()};
    module = TILEPROOF_CREATE(device, ShaderModule, source);
    info = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module, "main"};
    for (const Specialization& each : interface.specialization) {
      entries.push_back(
          {each.id,
           static_cast<uint32_t>(entries.size() * sizeof each + offsetof(Specialization, word)),
           sizeof each.word});
    }
    specialization = {count_of(entries), entries.data(), entries.size() * sizeof(Specialization),
                      interface.specialization.data()};
    if (!entries.empty()) info.pSpecializationInfo = &specialization;
  }

  Handle<VkShaderModule> module;
  std::vector<VkSpecializationMapEntry> entries;
  VkSpecializationInfo specialization;
  VkPipelineShaderStageCreateInfo info;
};

// Layer 1.4.341 can fold a composite into one that names a later constant.
KnownFalseAlarm minding_folded_constants(bool is_specialized) {
  return {is_specialized, {"-pSpecializationInfo-06849"}};
}

std::vector<uint32_t> fragment_spirv(const PipelineKey& key) {
  const std::span<const uint32_t> spirv = key.program.spirv(key.read);
  const bool fetches_layers = key.destination.view_mask && key.read == Read::texture &&
                              key.program.interface().reads_attachments();
  return fetches_layers ? with_layer_of_view(spirv) : with_input_indices(spirv, key.input_slots);
}

struct VertexInput {
  explicit VertexInput(const PipelineKey& key) {
    const uint32_t spoiler = sets_extended_state(key.level) ? 16 : 0;
    for (const auto& [number, stride, is_per_instance] : key.vertices.bindings) {
      bindings.push_back(
          {number, stride + spoiler,
           is_per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX});
    }
    for (const VertexLayout::Attribute& each : key.vertices.attributes) {
      attributes.push_back({count_of(attributes), bindings[each.binding].binding,
                            vulkan_format(each.format), each.offset});
    }
    info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
            .vertexBindingDescriptionCount = count_of(bindings),
            .pVertexBindingDescriptions = bindings.data(),
            .vertexAttributeDescriptionCount = count_of(attributes),
            .pVertexAttributeDescriptions = attributes.data()};
  }

  std::vector<VkVertexInputBindingDescription> bindings;
  std::vector<VkVertexInputAttributeDescription> attributes;
  VkPipelineVertexInputStateCreateInfo info;
};

VkPipelineRasterizationStateCreateInfo rasterization_state(const DrawState& state) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
          .depthClampEnable = state.clamps_depth,
          .rasterizerDiscardEnable = state.discards,
          .cullMode = to_vulkan(state.cull),
          .frontFace = front_face_of(state),
          .depthBiasEnable = state.is_biased,
          .depthBiasConstantFactor = state.bias[0],
          .depthBiasClamp = state.bias[1],
          .depthBiasSlopeFactor = state.bias[2],
          .lineWidth = state.line_width};
}

VkPipelineDepthStencilStateCreateInfo depth_stencil_state(const DrawState& state) {
  const auto of_face = [&](size_t face) {
    const DrawState::StencilOps& ops = state.stencil_ops[face];
    return VkStencilOpState{to_vulkan(ops.on_fail),       to_vulkan(ops.on_pass),
                            to_vulkan(ops.on_depth_fail), to_vulkan(ops.test),
                            state.compare_masks[face],    state.write_masks[face],
                            state.references[face]};
  };
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
          .depthTestEnable = state.tests_depth,
          .depthWriteEnable = state.writes_depth,
          .depthCompareOp = to_vulkan(state.depth_test),
          .depthBoundsTestEnable = state.tests_bounds,
          .stencilTestEnable = state.tests_stencil,
          .front = of_face(0),
          .back = of_face(1),
          .minDepthBounds = state.bounds[0],
          .maxDepthBounds = state.bounds[1]};
}

}  // namespace

Handle<VkPipeline> compile_compute(const Device& device, const PipelineKey& key,
                                   VkPipelineLayout layout, VkPipelineCache cache) {
  const StageModule shader(device, VK_SHADER_STAGE_COMPUTE_BIT, key.program.spirv(key.read),
                           key.program, key.bindings);
  VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                   .stage = shader.info,
                                   .layout = layout};
  if (key.takes_dispatch_base) info.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT;
  const KnownFalseAlarm folded = minding_folded_constants(!shader.entries.empty());
  VkPipeline pipeline = VK_NULL_HANDLE;
  device.vk.CreateComputePipelines(device, cache, 1, &info, nullptr, &pipeline);
  return {device, pipeline, device.vk.DestroyPipeline};
}

Handle<VkPipeline> compile_graphics(const Device& device, const PipelineKey& key,
                                    VkPipelineLayout layout, VkPipelineCache cache) {
  const DrawState& state = key.state;
  const Destination& destination = key.destination;
  const StageModule vertex(device, VK_SHADER_STAGE_VERTEX_BIT, key.vertex_program->spirv(key.read),
                           *key.vertex_program, key.bindings);
  const StageModule fragment(device, VK_SHADER_STAGE_FRAGMENT_BIT, fragment_spirv(key), key.program,
                             key.bindings);
  const std::array stages{vertex.info, fragment.info};

  const bool has_no_fragments = state.discards && !sets_extended_state(key.level);

  const VertexInput input(key);
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = to_vulkan(state.topology),
      .primitiveRestartEnable = state.restarts};
  const VkViewport viewport = to_vulkan(state.viewport);
  const VkRect2D scissor = to_vulkan(state.scissor);
  const uint32_t windows = sets_extended_state(key.level) ? 0 : 1;
  const bool holds_window = windows > 0 && key.level != way::State::dynamic_viewport;
  const VkPipelineViewportStateCreateInfo window{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = windows,
      .pViewports = holds_window ? &viewport : nullptr,
      .scissorCount = windows,
      .pScissors = holds_window ? &scissor : nullptr};
  const VkPipelineRasterizationStateCreateInfo rasterization = rasterization_state(state);
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = static_cast<VkSampleCountFlagBits>(destination.samples),
      .sampleShadingEnable = destination.samples > 1 && reads_own_sample(key.program),
      .minSampleShading = 1,
      .pSampleMask = state.sample_mask == UINT32_MAX ? nullptr : &state.sample_mask,
      .alphaToCoverageEnable = state.alpha_to_coverage};
  const VkPipelineDepthStencilStateCreateInfo depth_stencil = depth_stencil_state(state);

  std::vector<VkPipelineColorBlendAttachmentState> blends;
  blends.reserve(state.targets.size());
  for (const Target& target : state.targets) blends.push_back(blend_state(target));
  VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = count_of(blends),
      .pAttachments = blends.data()};
  std::ranges::copy(state.blend_constant, blend.blendConstants);
  if (destination.raster_order) {
    blend.flags =
        VK_PIPELINE_COLOR_BLEND_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_BIT_EXT;
  }
  const std::vector<VkDynamicState> dynamic_states = dynamic_states_of(key.level, !blends.empty());
  const VkPipelineDynamicStateCreateInfo dynamic{
      VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, count_of(dynamic_states),
      dynamic_states.data()};

  VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                    .stageCount = has_no_fragments ? 1 : count_of(stages),
                                    .pStages = stages.data(),
                                    .pVertexInputState = &input.info,
                                    .pInputAssemblyState = &assembly,
                                    .pViewportState = &window,
                                    .pRasterizationState = &rasterization,
                                    .pMultisampleState = &multisample,
                                    .pDepthStencilState = &depth_stencil,
                                    .pColorBlendState = &blend,
                                    .pDynamicState = dynamic_states.empty() ? nullptr : &dynamic,
                                    .layout = layout,
                                    .renderPass = destination.render_pass,
                                    .subpass = destination.subpass};
  VkPipelineRenderingCreateInfo rendering{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .viewMask = destination.view_mask,
      .colorAttachmentCount = count_of(destination.color_formats),
      .pColorAttachmentFormats = destination.color_formats.data(),
      .depthAttachmentFormat = destination.depth_format,
      .stencilAttachmentFormat = destination.stencil_format};
  const LocalReadMaps& maps = destination.maps;
  VkRenderingAttachmentLocationInfo locations = maps.location_info();
  VkRenderingInputAttachmentIndexInfo input_indices = maps.input_info();
  if (destination.render_pass == VK_NULL_HANDLE) chain(info, rendering);
  if (!maps.locations.empty()) chain(info, locations);
  if (!maps.input_indices.empty()) chain(info, input_indices);

  // This rule is only for pipelines without that structure, which layer 1.4.341 overlooks.
  const KnownFalseAlarm remapped(!maps.input_indices.empty(),
                                 {"VUID-VkGraphicsPipelineCreateInfo-renderPass-09652"});
  const KnownFalseAlarm folded =
      minding_folded_constants(!vertex.entries.empty() || !fragment.entries.empty());
  VkPipeline pipeline = VK_NULL_HANDLE;
  device.vk.CreateGraphicsPipelines(device, cache, 1, &info, nullptr, &pipeline);
  return {device, pipeline, device.vk.DestroyPipeline};
}

}  // namespace tileproof::gpu
