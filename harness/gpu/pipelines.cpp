#include "gpu/pipelines.h"

#include "base/phase_clock.h"
#include "gpu/compile.h"
#include "gpu/own_pipelines.h"

namespace tileproof::gpu {
namespace {

// A software driver keeps about two megabytes for each pipeline.
constexpr size_t kPipelinesKeptOnCpu = 72;
constexpr size_t kPipelinesKept = 1024;

thread_local std::optional<Memo<PipelineKey, CompiledPipeline>> own_pipelines;

}  // namespace

VkRenderingAttachmentLocationInfo LocalReadMaps::location_info() const {
  return {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO, nullptr, count_of(locations),
          locations.data()};
}

VkRenderingInputAttachmentIndexInfo LocalReadMaps::input_info() const {
  return {VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO, nullptr, count_of(input_indices),
          input_indices.data(), depth_index == VK_ATTACHMENT_UNUSED ? nullptr : &depth_index};
}

OwnPipelines::OwnPipelines(bool applies) {
  if (applies) own_pipelines.emplace(kPipelinesKeptOnCpu);
}

OwnPipelines::~OwnPipelines() { own_pipelines.reset(); }

PipelineKey PipelineKey::of_compute(const Program& program) {
  return {.program = program, .bindings = Bindings::of(program.interface(), Read::texture, {})};
}

Pipelines::Pipelines(const Device& device)
    : device_(device),
      layouts_(device),
      pipelines_(device.capabilities.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU
                     ? kPipelinesKeptOnCpu
                     : kPipelinesKept) {}

CompiledPipeline Pipelines::compile(const PipelineKey& key, VkPipelineCache cache) {
  const PhaseTimer timer(Phase::compile);
  const PipelineLayout& layout = layouts_.get(key.bindings);
  CompiledPipeline made{
      (key.vertex_program ? compile_graphics : compile_compute)(device_, key, layout.handle, cache),
      &layout};
  device_.name(VK_OBJECT_TYPE_PIPELINE, made.handle, key.program.name());
  return made;
}

Handle<VkPipelineCache> Pipelines::saved_cache_of(const std::vector<PipelineKey>& keys) {
  VkPipelineCacheCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
  std::vector<uint8_t> saved;
  {
    const Handle<VkPipelineCache> first = TILEPROOF_CREATE(device_, PipelineCache, info);
    for (auto key = keys.begin(); key != keys.end(); ++key) {
      if (key->is_from_saved_cache && std::find(keys.begin(), key, *key) == key)
        compile(*key, first);
    }
    device_.vk.GetPipelineCacheData(device_, first, &info.initialDataSize, nullptr);
    saved.resize(info.initialDataSize);
    device_.vk.GetPipelineCacheData(device_, first, &info.initialDataSize, saved.data());
  }
  info.pInitialData = saved.data();
  return TILEPROOF_CREATE(device_, PipelineCache, info);
}

std::vector<Pipeline> Pipelines::get(const std::vector<PipelineKey>& keys) {
  Handle<VkPipelineCache> cache;
  const auto make = [&](const PipelineKey& key) {
    if (!key.is_from_saved_cache) return compile(key, VK_NULL_HANDLE);
    if (cache == VK_NULL_HANDLE) cache = saved_cache_of(keys);
    return compile(key, cache);
  };
  std::vector<Pipeline> all;
  all.reserve(keys.size());
  for (const PipelineKey& key : keys)
    all.push_back((own_pipelines ? *own_pipelines : pipelines_).get(key, make));
  return all;
}

}  // namespace tileproof::gpu
