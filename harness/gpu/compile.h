#pragma once

#include "gpu/pipelines.h"

namespace tileproof::gpu {

Handle<VkPipeline> compile_compute(const Device& device, const PipelineKey& key,
                                   VkPipelineLayout layout, VkPipelineCache cache);
Handle<VkPipeline> compile_graphics(const Device& device, const PipelineKey& key,
                                    VkPipelineLayout layout, VkPipelineCache cache);

}  // namespace tileproof::gpu
