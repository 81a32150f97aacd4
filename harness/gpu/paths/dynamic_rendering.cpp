#include "gpu/paths/dynamic_rendering.h"

#include <algorithm>

#include "gpu/encoder.h"
#include "gpu/translate.h"

namespace tileproof::gpu {

std::optional<Lack> DynamicRendering::missing_from(const Capabilities& device) const {
  return unless(device.dynamic.dynamicRendering, LackKind::extension, "VK_KHR_dynamic_rendering");
}

std::vector<int> DynamicRendering::colors_of(const Scope& scope) const {
  if (read() == Read::texture) return scope.subpasses[0].step->outputs;
  std::vector<int> colors = scope.plan->colours_of(*scope.pass);
  std::ranges::replace_if(colors, [&](int view) { return !scope.attachment(view); }, kUnused);
  return colors;
}

std::vector<int> DynamicRendering::places_of(const Plan& plan, const Pass& pass,
                                             std::vector<int> views) {
  const std::vector<int> colours = plan.colours_of(pass);
  for (int& view : views) {
    if (view != kUnused)
      view = static_cast<int>(std::ranges::find(colours, view) - colours.begin());
  }
  return views;
}

bool DynamicRendering::are_in_place(const Plan& plan, const Pass& pass,
                                    const std::vector<int>& views) {
  const std::vector<int> places = places_of(plan, pass, views);
  for (int i = 0; i < std::ssize(places); ++i) {
    if (places[i] != kUnused && places[i] != i) return false;
  }
  return true;
}

uint32_t DynamicRendering::color_index(const Scope& scope, const Step& /*step*/, int view) const {
  const std::vector<int> colors = colors_of(scope);
  return std::ranges::find(colors, view) - colors.begin();
}

VkImageLayout DynamicRendering::attached_layout(const Scope& scope, int view) const {
  return attachment_layout(scope.plan->format_of(view));
}

void DynamicRendering::describe_target(PassCache& /*passes*/, const Scope& scope, size_t subpass,
                                       const Draw& draw, PipelineKey& key) const {
  const Plan& plan = *scope.plan;
  const Step& step = *scope.subpasses[subpass].step;
  for (const int color : colors_of(scope)) {
    key.color_formats.push_back(color == kUnused ? VK_FORMAT_UNDEFINED
                                                 : vulkan_format(plan.format_of(color)));
    key.targets.push_back(step.writes(color)
                              ? draw.target(RenderPath::color_index(scope, step, color))
                              : Target{.mask = 0});
  }
  if (const int depth = plan.depth_of(*scope.pass); scope.attachment(depth)) {
    key.depth_format = vulkan_format(plan.format_of(depth));
    if (has_stencil(plan.format_of(depth))) key.stencil_format = key.depth_format;
  }
}

void DynamicRendering::begin(Encoder& encoder, FrameImages& images, const Scope& scope) const {
  const Plan& plan = *scope.plan;
  const Pass& pass = *scope.pass;
  const std::vector<StepResolve> resolves = scope.resolves();
  const auto describe = [&](int view) {
    VkRenderingAttachmentInfo result{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO};
    const Attachment* attached = scope.attachment(view);
    if (!attached) return result;
    // Stencil follows the depth of its image.
    const int owner = plan.views[view].is_stencil ? plan.depth_of(pass) : view;
    result.imageView = images.of_view(view).view();
    result.imageLayout = attached_layout(scope, owner);
    result.loadOp = to_vulkan(attached->load);
    result.storeOp = to_vulkan(attached->store);
    result.clearValue = clear_value(plan.format_of(view), attached->clear);
    if (view == owner) encoder.transition(images.of_view(view), result.imageLayout);
    const VkImageLayout resolve_layout = attachment_layout(plan.format_of(owner));
    if (pass.on_chip_samples) {
      result.resolveMode = to_vulkan(usual_resolve_mode(plan.format_of(owner)));
      result.resolveImageLayout = resolve_layout;
    }
    const auto resolve = std::ranges::find(resolves, owner, &StepResolve::from);
    if (resolve == resolves.end()) return result;
    result.resolveMode = to_vulkan(resolve->mode);
    result.resolveImageView = images.of_view(resolve->to).view();
    result.resolveImageLayout = resolve_layout;
    if (view == owner) encoder.transition(images.of_view(resolve->to), resolve_layout);
    return result;
  };
  std::vector<VkRenderingAttachmentInfo> colors;
  for (const int color : colors_of(scope)) colors.push_back(describe(color));
  const VkRenderingAttachmentInfo depth = describe(plan.depth_of(pass));
  const VkRenderingAttachmentInfo stencil = describe(plan.stencil_of(pass));
  VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                       .renderArea = to_vulkan(plan.area_of(pass)),
                       .layerCount = 1,
                       .colorAttachmentCount = count_of(colors),
                       .pColorAttachments = colors.data(),
                       .pDepthAttachment = depth.imageView ? &depth : nullptr,
                       .pStencilAttachment = stencil.imageView ? &stencil : nullptr};
  VkMultisampledRenderToSingleSampledInfoEXT on_chip{
      VK_STRUCTURE_TYPE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT, nullptr, VK_TRUE,
      static_cast<VkSampleCountFlagBits>(pass.on_chip_samples.value_or(1))};
  if (pass.on_chip_samples) chain(info, on_chip);
  encoder.record(&DeviceTable::CmdBeginRendering, &info);
}

void DynamicRendering::end(Encoder& encoder) const {
  encoder.record(&DeviceTable::CmdEndRendering);
}

}  // namespace tileproof::gpu
