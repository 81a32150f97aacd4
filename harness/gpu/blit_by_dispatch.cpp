#include "gpu/blit_by_dispatch.h"

#include "gpu/drawing.h"

namespace tileproof::gpu {

void blit_by_dispatch(Encoder& encoder, const Pipeline& pipeline, Surface from, Surface to) {
  constexpr VkPipelineStageFlags kStage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  const Access reading = as_texture(encoder.ways(), from.format(), kStage);
  encoder.transition(from, reading);
  encoder.transition(to, kAsStorageImage, true);
  bind_for_dispatch(encoder, pipeline, {},
                    {.images = {{0, {encoder.resources().sampler({}), from.view(), reading.layout}},
                                {1, {VK_NULL_HANDLE, to.view(), kAsStorageImage.layout}}}});
  encoder.record(&DeviceTable::CmdDispatch, groups_over(to.size().width),
                 groups_over(to.size().height), 1);
}

}  // namespace tileproof::gpu
