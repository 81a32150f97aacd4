#include "gpu/post_passes.h"

#include "gpu/shader_names.h"
#include "gpu/transfers.h"
#include "plan/meshes.h"

namespace tileproof::gpu {
namespace {

constexpr VkImageLayout kAsInput = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
constexpr VkImageLayout kAsTarget = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;

// Covers the target of a shape's last subpass with a shader that has one input.
void cover(Recorder& recorder, const PassShape& shape, Size size, const char* shader,
           VkDescriptorType type, const BoundInput& input) {
  const PipelineLayout& layout = recorder.pipelines.layout({type, 1U << input.index});
  const Pipeline pipeline =
      recorder.pipelines.get({.vertex = &vertex_shader(VertexStage::highp),
                              .fragment = &common_shader(shader),
                              .layout = &layout,
                              .targets = {Target{}},
                              .render_pass = recorder.passes.get(shape.compatible()),
                              .subpass = count_of(shape.subpasses) - 1});
  recorder.set_viewport(size, whole(size));
  recorder.bind_descriptors(layout, recorder.resources.uploads.take(sizeof(Codes)), {input});
  recorder.draw(pipeline, layout, FlatMesh(size).quad(whole(size), 0.5).mesh(),
                {.centre = {size.width / 2.0F, size.height / 2.0F}});
}

void shade(Recorder& recorder, PostKind kind, DeviceImage& source, DeviceImage& result) {
  const PassShape shape{.attachments = {{.format = result.spec.format,
                                         .first_layout = kAsTarget,
                                         .last_layout = kAsTarget}},
                        .subpasses = {{.colors = {{0, kAsTarget}}}}};
  const FrameResources& resources = recorder.resources;
  recorder.transition(source, kAsInput);
  recorder.begin_render_pass(shape, {&result}, {}, whole(result.spec.size));
  cover(recorder, shape, result.spec.size,
        kind == PostKind::outline            ? "post_outline"
        : kind == PostKind::gathered_outline ? "post_gather"
                                             : "post_sample",
        VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
        {0, source.view(), kAsInput,
         kind == PostKind::sample_linear ? resources.linear : resources.nearest});
  vkCmdEndRenderPass(recorder.commands);
}

}  // namespace

DeviceImage& record_post(Recorder& recorder, const Post& post) {
  if (post.kind == PostKind::subpass) return *recorder.post_subpass_target;
  DeviceImage& source = *recorder.attachments[post.attachment];
  const Size size{source.spec.size.width * post.scale(), source.spec.size.height * post.scale()};
  DeviceImage& result = recorder.create_image(result_spec(source.spec.format, size));
  fill_with_poison_value(recorder, result, result.spec.format);
  switch (post.kind) {
    case PostKind::copy: copy_image(recorder, source, result); break;
    case PostKind::blit_nearest: blit_nearest(recorder, source, result, false); break;
    case PostKind::blit_mirrored: blit_nearest(recorder, source, result, true); break;
    default: shade(recorder, post.kind, source, result);
  }
  return result;
}

void record_post_subpass(Recorder& recorder, const PassShape& shape, DeviceImage& resolved) {
  vkCmdNextSubpass(recorder.commands, VK_SUBPASS_CONTENTS_INLINE);
  cover(recorder, shape, resolved.spec.size, "copy.ff.input", VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT,
        {1, resolved.view(), kAsInput, VK_NULL_HANDLE});
}

}  // namespace tileproof::gpu
