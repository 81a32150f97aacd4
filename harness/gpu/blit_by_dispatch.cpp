#include "gpu/blit_by_dispatch.h"

#include "gpu/drawing.h"
#include "program/library.h"

namespace tileproof::gpu {

PipelineKey blitting_pipeline(Format format) {
  PipelineKey key = PipelineKey::of_compute(common_program(
      {.name = "store_image", .style = format == Format::R8G8B8A8_UNORM ? "rgba8" : "rgba16f"}));
  key.bindings.storage_images = 1 << 1;
  return key;
}

void blit_by_dispatch(Encoder& encoder, const Pipeline& pipeline, Surface from, Surface to) {
  constexpr VkPipelineStageFlags kStage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  const Access reading = as_texture(encoder.ways(), from.format(), kStage);
  const Access writing{VK_IMAGE_LAYOUT_GENERAL, kStage, 0, VK_ACCESS_SHADER_WRITE_BIT};
  encoder.transition(from, reading);
  encoder.transition(to, writing, true);
  bind_for_dispatch(encoder, pipeline, {},
                    {.images = {{0, {encoder.resources().sampler({}), from.view(), reading.layout}},
                                {1, {VK_NULL_HANDLE, to.view(), writing.layout}}}});
  encoder.record(&DeviceTable::CmdDispatch, groups_over(to.size().width),
                 groups_over(to.size().height), 1);
}

}  // namespace tileproof::gpu
