#include "gpu/paths/dynamic_rendering.h"

#include "gpu/recorder.h"

namespace tileproof::gpu {

std::string DynamicRendering::missing_from(const Capabilities& device) const {
  return device.dynamic.dynamicRendering ? "" : "VK_KHR_dynamic_rendering";
}

std::vector<int> DynamicRendering::colors_of(const Scope& scope) const {
  if (read() == Read::texture) return scope.subpasses[0].step->outputs;
  std::vector<int> colors;
  for (int i = 0; i < scope.plan->color_count(); ++i) {
    colors.push_back(scope.is_attached(i) ? i : kUnused);
  }
  return colors;
}

uint32_t DynamicRendering::color_index(const Step& step, int attachment) const {
  return read() == Read::texture ? RenderPath::color_index(step, attachment) : attachment;
}

VkImageLayout DynamicRendering::attached_layout(const Scope& scope, int attachment) const {
  return attachment < scope.plan->color_count() ? VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL
                                                : VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
}

void DynamicRendering::describe_target(PassCache& /*passes*/, const Scope& scope, size_t subpass,
                                       const Draw& draw, PipelineKey& key) const {
  const Plan& plan = *scope.plan;
  const Step& step = *scope.subpasses[subpass].step;
  for (const int color : colors_of(scope)) {
    key.color_formats.push_back(color == kUnused
                                    ? VK_FORMAT_UNDEFINED
                                    : vulkan_format(device_format(plan.attachments[color])));
    const bool is_output = color != kUnused && step.writes(color);
    key.targets.push_back(is_output ? draw.target(RenderPath::color_index(step, color))
                                    : Target{.mask = 0});
  }
  if (scope.is_attached(plan.depth())) {
    key.depth_format = vulkan_format(plan.attachments[plan.depth()].format);
    if (plan.stencil() != kUnused) key.stencil_format = key.depth_format;
  }
}

void DynamicRendering::begin(Recorder& recorder, const Scope& scope) const {
  const Plan& plan = *scope.plan;
  const auto describe = [&](int i) {
    VkRenderingAttachmentInfo result{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO};
    if (!scope.is_attached(i)) return result;
    const bool is_stencil = i == plan.stencil();
    const int owner = is_stencil ? plan.depth() : i;
    result.imageView = recorder.attachments[i]->view();
    result.imageLayout = attached_layout(scope, owner);
    result.loadOp = vulkan_op(scope.ops[i]->load);
    result.storeOp = vulkan_op(scope.ops[i]->store);
    result.clearValue = clear_value(device_format(plan.attachments[i]), scope.ops[i]->clear);
    if (!is_stencil) recorder.transition(*recorder.attachments[i], result.imageLayout);
    if (scope.is_resolving(owner) || plan.render_to_single_sampled) {
      result.resolveMode = resolve_mode(plan.attachments[owner]);
      result.resolveImageLayout = DynamicRendering::attached_layout(scope, owner);
    }
    if (scope.is_resolving(owner) && !plan.render_to_single_sampled) {
      result.resolveImageView = recorder.resolve_targets[owner]->view();
      if (!is_stencil) recorder.transition(*recorder.resolve_targets[i], result.resolveImageLayout);
    }
    return result;
  };

  std::vector<VkRenderingAttachmentInfo> colors;
  for (const int color : colors_of(scope)) colors.push_back(describe(color));
  const VkRenderingAttachmentInfo depth = describe(plan.depth());
  const VkRenderingAttachmentInfo stencil = describe(plan.stencil());
  VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                       .renderArea = vulkan_rect(plan.area_of(*scope.pass)),
                       .layerCount = 1,
                       .colorAttachmentCount = count_of(colors),
                       .pColorAttachments = colors.data(),
                       .pDepthAttachment = depth.imageView ? &depth : nullptr,
                       .pStencilAttachment = stencil.imageView ? &stencil : nullptr};
  VkMultisampledRenderToSingleSampledInfoEXT on_chip{
      VK_STRUCTURE_TYPE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT, nullptr, VK_TRUE,
      static_cast<VkSampleCountFlagBits>(plan.samples)};
  if (plan.render_to_single_sampled) chain(info, on_chip);
  recorder.device.begin_rendering(recorder.commands, &info);
}

void DynamicRendering::end(Recorder& recorder, const Scope& /*scope*/) const {
  recorder.device.end_rendering(recorder.commands);
}

}  // namespace tileproof::gpu
