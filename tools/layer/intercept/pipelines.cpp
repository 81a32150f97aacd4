// Shader modules and pipelines. Shaders are patched for each pipeline that uses them.
#include <atomic>
#include <cstring>

#include "intercept/intercept.h"
#include "intercept/pipeline_info.h"

namespace tileproof::layer {
namespace {

Registry<Words> shader_code;
Registry<uint32_t> own_set_numbers;
Registry<BoundPipeline> pipelines;
Registry<bool> holds_saved_data;  // By pipeline cache.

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

Shader shader_of(const VkPipelineShaderStageCreateInfo& stage) {
  Shader shader(shader_code[stage.module]);
  const VkSpecializationInfo* given = stage.pSpecializationInfo;
  if (!given) return shader;
  for (const auto& entry : std::span(given->pMapEntries, given->mapEntryCount)) {
    uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(given->pData) + entry.offset,
                std::min(entry.size, sizeof bits));
    shader.specialization.push_back({entry.constantID, bits});
  }
  return shader;
}

Shader* shader_for(Pipeline& pipeline, VkShaderStageFlagBits stage) {
  if (stage == VK_SHADER_STAGE_VERTEX_BIT) return &pipeline.vertex;
  return stage == VK_SHADER_STAGE_FRAGMENT_BIT ? &pipeline.fragment : nullptr;
}

uint64_t interface_hash(const Pipeline& pipeline, VkPipelineLayout layout) {
  auto hash = reinterpret_cast<uint64_t>(layout);
  const auto add = [&](const Words& words) {
    for (const uint32_t next : words) hash = (hash ^ next) * 0x100000001B3;
  };
  add(pipeline.vertex.words());
  add(pipeline.fragment.words());
  add(pipeline.locations);
  for (const VkDynamicState state : pipeline.dynamic_states.listed) add({word(state)});
  for (const Input& input : pipeline.inputs) add({input.colour});
  add({std::begin(pipeline.strides), std::end(pipeline.strides)});
  add({pipeline.vertex_input.used_bindings, pipeline.vertex_input.per_instance,
       word(pipeline.assembly.topology), pipeline.assembly.primitiveRestartEnable});
  return hash;
}

BoundPipeline summarise(const Pipeline& pipeline, const State& baked, VkPipelineLayout layout,
                        VkPipeline handle) {
  uint32_t written_colours = 0;
  for (uint32_t i = 0; i < pipeline.locations.size(); ++i) {
    if (pipeline.fragment.variable_at(spv::StorageClass::Output, pipeline.locations[i])) {
      written_colours |= 1U << i;
    }
  }
  static std::atomic<uint64_t> made;
  return {.handle = handle,
          .serial = ++made,
          .layout = layout,
          .own_set = pipeline.own_set,
          .interface_hash = interface_hash(pipeline, layout),
          .dynamic_states = pipeline.dynamic_states,
          .baked = baked,
          .colours = static_cast<uint32_t>(pipeline.colours.size()),
          .written_colours = written_colours,
          .samples = pipeline.multisample.rasterizationSamples,
          .inputs_read = pipeline.inputs_read(),
          .discards = pipeline.fragment.discards(),
          .reads_own_target = pipeline.reads_own_target(),
          .reads_tile_images = pipeline.reads_tile_images,
          .remembers_reads = pipeline.remembers_reads};
}

VkResult build_edited(const Device& device, VkPipelineCache cache, PipelineInfo& parts,
                      const VkAllocationCallbacks* allocator, VkPipeline* out) {
  VkGraphicsPipelineCreateInfo info = parts.assemble();
  std::vector stages(info.pStages, info.pStages + info.stageCount);
  std::vector<VkShaderModule> patched;
  for (auto& stage : stages) {
    const Shader* shader = shader_for(parts.pipeline, stage.stage);
    if (!shader || !stage.module) continue;
    must(create_module(device, shader->words(), &stage.module));
    patched.push_back(stage.module);
  }
  info.pStages = stages.data();
  const VkResult result =
      device.CreateGraphicsPipelines(device.handle, cache, 1, &info, allocator, out);
  for (auto module : patched) device.DestroyShaderModule(device.handle, module, nullptr);
  return result;
}

VkResult create_pipeline(const Device& device, VkPipelineCache cache,
                         const VkGraphicsPipelineCreateInfo& info,
                         const VkAllocationCallbacks* allocator, VkPipeline* out) {
  PipelineInfo parts(info);
  Pipeline& pipeline = parts.pipeline;
  pipeline.own_set = own_set_numbers[info.layout];
  pipeline.from_saved_cache = holds_saved_data[cache];
  for (const auto& stage : std::span(info.pStages, info.stageCount)) {
    Shader* shader = shader_for(pipeline, stage.stage);
    if (!shader || !stage.module) continue;
    *shader = shader_of(stage);
    fire(&Hooks::shader, *shader);
  }

  if (parts.maps_locations()) fire(&Hooks::locations, pipeline.locations);
  fire(&Hooks::pipeline, pipeline);
  // Draws start from the state before this hook, since they meet it again.
  const State baked = pipeline.baked();
  State struck = baked;
  fire(&Hooks::state, struck);
  pipeline.bake(struck);

  const VkResult result =
      wanted(&Hooks::locations, &Hooks::pipeline, &Hooks::state, &Hooks::shader)
          ? build_edited(device, cache, parts, allocator, out)
          : device.CreateGraphicsPipelines(device.handle, cache, 1, &info, allocator, out);
  if (result != VK_SUCCESS) return result;
  BoundPipeline& bound = pipelines[*out] = summarise(pipeline, baked, info.layout, *out);

  for (const Fault* fault : chosen_faults()) {
    if (!fault->hooks.twin) continue;
    const Pipeline original = pipeline;
    if (fault->hooks.twin(pipeline)) {
      must(build_edited(device, cache, parts, nullptr, &bound.twins[fault]));
    }
    pipeline = original;
  }
  return VK_SUCCESS;
}

VkResult create_compute_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                  const VkComputePipelineCreateInfo* infos,
                                  const VkAllocationCallbacks* allocator, VkPipeline* out) {
  const Device& device = device_of(handle);
  std::vector edited(infos, infos + count);
  std::vector<VkShaderModule> patched;
  for (VkComputePipelineCreateInfo& info : edited) {
    if (!info.stage.module || !wanted(&Hooks::compute_shader, &Hooks::shader)) continue;
    Shader shader = shader_of(info.stage);
    fire(&Hooks::shader, shader);
    fire(&Hooks::compute_shader, shader);
    must(create_module(device, shader.words(), &info.stage.module));
    patched.push_back(info.stage.module);
  }
  const VkResult result =
      device.CreateComputePipelines(handle, cache, count, edited.data(), allocator, out);
  for (auto module : patched) device.DestroyShaderModule(handle, module, nullptr);
  return result;
}

VkResult create_cache(VkDevice handle, const VkPipelineCacheCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkPipelineCache* out) {
  const VkResult result = device_of(handle).CreatePipelineCache(handle, info, allocator, out);
  if (result == VK_SUCCESS) holds_saved_data[*out] = info->initialDataSize > 0;
  return result;
}

VkResult merge_caches(VkDevice handle, VkPipelineCache target, uint32_t count,
                      const VkPipelineCache* sources) {
  for (uint32_t i = 0; i < count; ++i) holds_saved_data[target] |= holds_saved_data[sources[i]];
  return device_of(handle).MergePipelineCaches(handle, target, count, sources);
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
    {"vkCreateComputePipelines", create_compute_pipelines},
    {"vkCreatePipelineCache", create_cache},
    {"vkMergePipelineCaches", merge_caches},
    {"vkDestroyPipeline", destroy_pipeline},
};

}  // namespace

BoundPipeline& pipeline_of(VkPipeline pipeline) { return pipelines[pipeline]; }

}  // namespace tileproof::layer
