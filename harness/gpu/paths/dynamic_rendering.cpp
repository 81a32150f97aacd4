#include "gpu/paths/dynamic_rendering.h"

#include <algorithm>

#include "gpu/encoder.h"
#include "gpu/translate.h"

namespace tileproof::gpu {
namespace {

bool covers_all_of(const Scope& scope, Surface surface) {
  return scope.plan->area_of(*scope.pass) == whole(surface.size()) &&
         std::ssize(scope.pass->view_indices()) == surface.layer_count;
}

// Of a view's image, in any aspect.
bool loads_nothing(const Scope& scope, int view) {
  const auto is_replaced = [&](int aspect) {
    const Attachment* attached = scope.attachment(aspect);
    return attached && attached->starts_afresh();
  };
  if (!has_two_aspects(scope.plan->image_of(view).format)) return is_replaced(view);
  return is_replaced(scope.plan->depth_of(*scope.pass)) &&
         is_replaced(scope.plan->stencil_of(*scope.pass));
}

}  // namespace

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
  return drawn_layout(scope, scope.subpasses, view);
}

Destination DynamicRendering::destination_of(PassCache& passes, const Scope& scope,
                                             size_t subpass) const {
  const Plan& plan = *scope.plan;
  const auto format_of = [&](int view) {
    return scope.attachment(view) ? vulkan_format(plan.image_of(view).format) : VK_FORMAT_UNDEFINED;
  };
  Destination destination = RenderPath::destination_of(passes, scope, subpass);
  for (const int color : colors_of(scope)) destination.color_formats.push_back(format_of(color));
  destination.depth_format = format_of(plan.depth_of(*scope.pass));
  destination.stencil_format = format_of(plan.stencil_of(*scope.pass));
  return destination;
}

std::vector<Target> DynamicRendering::targets_of(const Scope& scope, size_t subpass,
                                                 const Draw& draw) const {
  const Step& step = *scope.subpasses[subpass].step;
  std::vector<Target> targets;
  for (const int color : colors_of(scope)) {
    targets.push_back(step.writes(color) ? draw.target(RenderPath::color_index(scope, step, color))
                                         : Target{.mask = 0});
  }
  return targets;
}

void DynamicRendering::begin(Encoder& encoder, FrameImages& images, const Scope& scope) const {
  const Plan& plan = *scope.plan;
  const Pass& pass = *scope.pass;
  const std::vector<StepResolve> resolves = scope.resolves();
  const auto make_ready = [&](int view, VkImageLayout layout, Duties duties, bool is_replaced) {
    const Surface surface = images.of_view(view, pass.view_mask);
    encoder.transition(surface, as_attachment(encoder.ways(), surface.format(), layout, duties),
                       is_replaced && covers_all_of(scope, surface));
  };
  const auto describe = [&](int view) {
    VkRenderingAttachmentInfo result{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO};
    const Attachment* attached = scope.attachment(view);
    if (!attached) return result;
    // Stencil follows the depth of its image.
    const int owner = plan.views[view].is_stencil ? plan.depth_or_stencil_of(pass) : view;
    const auto resolve = std::ranges::find(resolves, owner, &StepResolve::from);
    const bool is_resolved = resolve != resolves.end();
    result.imageView = images.of_view(view, pass.view_mask).view();
    result.imageLayout = attached_layout(scope, owner);
    result.loadOp = to_vulkan(attached->load);
    result.storeOp = to_vulkan(attached->store);
    result.clearValue = clear_value(plan.format_of(view), attached->clear);
    if (view == owner) {
      make_ready(view, result.imageLayout,
                 {.is_input = read() == Read::input && scope.reads(view),
                  .is_resolved = is_resolved || pass.on_chip_samples},
                 loads_nothing(scope, view));
    }
    if (!is_resolved && !pass.on_chip_samples) return result;
    result.resolveMode =
        to_vulkan(is_resolved ? resolve->mode : usual_resolve_mode(plan.format_of(owner)));
    result.resolveImageLayout = layout_in(encoder.ways(), attachment_layout(plan.format_of(owner)));
    if (!is_resolved) return result;
    result.resolveImageView = images.of_view(resolve->to, pass.view_mask).view();
    if (view == owner)
      make_ready(resolve->to, result.resolveImageLayout, {.is_resolved = true}, true);
    return result;
  };
  std::vector<VkRenderingAttachmentInfo> colors;
  for (const int color : colors_of(scope)) colors.push_back(describe(color));
  const VkRenderingAttachmentInfo depth = describe(plan.depth_of(pass));
  const VkRenderingAttachmentInfo stencil = describe(plan.stencil_of(pass));
  VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                       .renderArea = to_vulkan(plan.area_of(pass)),
                       .layerCount = 1,
                       .viewMask = pass.view_mask,
                       .colorAttachmentCount = count_of(colors),
                       .pColorAttachments = colors.data(),
                       .pDepthAttachment = depth.imageView ? &depth : nullptr,
                       .pStencilAttachment = stencil.imageView ? &stencil : nullptr};
  if (encoder.ways().has_secondaries())
    info.flags = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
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
