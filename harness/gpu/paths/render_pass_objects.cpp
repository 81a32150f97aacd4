#include "gpu/paths/render_pass_objects.h"

#include <algorithm>

#include "gpu/encoder.h"
#include "gpu/input_indices.h"
#include "gpu/translate.h"

namespace tileproof::gpu {
namespace {

// The render pass's attachments: the instance's but for stencil, then its other resolve targets.
std::vector<Attachment> framebuffer_of(const Scope& scope) {
  std::vector<Attachment> all = scope.attached;
  std::erase_if(all,
                [&](const Attachment& each) { return scope.plan->views[each.view].is_stencil; });
  for (const StepResolve& resolve : scope.resolves()) {
    if (!scope.attachment(resolve.to)) all.push_back({resolve.to, Load::dont_care});
  }
  return all;
}

// A resolve target's stencil has its depth's operations.
Attachment stencil_beside(const Scope& scope, const Attachment& depth) {
  const bool is_drawn = depth.view == scope.plan->depth_of(*scope.pass);
  return is_drawn ? *scope.attachment(scope.plan->stencil_of(*scope.pass)) : depth;
}

PassShape::Attachment describe(const Scope& scope, const Attachment& attachment) {
  const ImageSpec& image = scope.plan->image_of(attachment.view);
  PassShape::Attachment result{image.format, image.samples, to_vulkan(attachment.load),
                               to_vulkan(attachment.store)};
  if (has_stencil(image.format)) {
    result.stencil_load = to_vulkan(stencil_beside(scope, attachment).load);
    result.stencil_store = to_vulkan(stencil_beside(scope, attachment).store);
  }
  return result;
}

void preserve_between_uses(PassShape& shape, const std::vector<size_t>& uses, uint32_t attachment) {
  for (size_t subpass = uses.front(); subpass < uses.back(); ++subpass) {
    if (!std::ranges::count(uses, subpass))
      shape.subpasses[subpass].preserved.push_back(attachment);
  }
}

}  // namespace

VkImageLayout RenderPassObjects::input_layout(const Scope& scope, const Step& step,
                                              int view) const {
  if (read() == Read::texture) return VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
  if (is_depth(scope.plan->format_of(view))) return VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL;
  return step.writes(view) ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
}

PassShape RenderPassObjects::shape_of(const Scope& scope) const {
  const Plan& plan = *scope.plan;
  const bool fetches = read() == Read::input;
  const int depth = plan.depth_of(*scope.pass);
  PassShape shape{.disallow_merging = scope.recording->disallow_merging,
                  .on_chip_samples = scope.pass->on_chip_samples.value_or(0)};
  const std::vector<Attachment> attached = framebuffer_of(scope);
  for (const Attachment& each : attached) shape.attachments.push_back(describe(scope, each));

  std::vector<std::vector<size_t>> uses(attached.size());
  for (const Scope::Subpass& from : scope.subpasses) {
    const Step& step = *from.step;
    const auto refer = [&](int view) {
      if (view == kUnused) return PassShape::Reference{};
      const VkImageLayout layout = fetches && plan.reads(step, view) && scope.pass->attachment(view)
                                       ? input_layout(scope, step, view)
                                       : attachment_layout(plan.format_of(view));
      const auto index = static_cast<uint32_t>(
          std::ranges::find(attached, view, &Attachment::view) - attached.begin());
      if (uses[index].empty()) shape.attachments[index].first_layout = layout;
      shape.attachments[index].last_layout = layout;
      uses[index].push_back(shape.subpasses.size());
      return PassShape::Reference{index, layout};
    };
    PassShape::Subpass subpass{.disallow_merging = scope.recording->keeps_apart(step.name)};
    for (const int output : step.outputs) {
      subpass.colors.push_back(refer(output));
      if (fetches && step.reads(output)) allow_feedback(subpass);
    }
    if (step.has_depth) {
      subpass.depth = refer(depth);
      if (scope.pass->on_chip_samples) subpass.depth_resolve_mode = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
    }
    if (fetches) {
      for (const int input : views_by_input_index(plan, *scope.pass, step))
        subpass.inputs.push_back(refer(input));
    }
    for (const StepResolve& resolve : from.resolves) {
      if (resolve.from == depth) {
        subpass.depth_resolve = refer(resolve.to);
        subpass.depth_resolve_mode = to_vulkan(resolve.mode);
      } else {
        subpass.resolves.resize(subpass.colors.size());
        subpass.resolves[color_index(scope, step, resolve.from)] = refer(resolve.to);
      }
    }
    shape.subpasses.push_back(std::move(subpass));
  }
  for (uint32_t i = 0; i < uses.size(); ++i) preserve_between_uses(shape, uses[i], i);
  return shape;
}

void RenderPassObjects::describe_target(PassCache& passes, const Scope& scope, size_t subpass,
                                        const Draw& draw, PipelineKey& key) const {
  const PassShape shape = shape_of(scope);
  key.render_pass = passes.get(shape.compatible());
  key.subpass = subpass;
  key.raster_order = shape.subpasses[subpass].raster_order;
  const Step& step = *scope.subpasses[subpass].step;
  if (key.read == Read::input) key.input_slots = slots_by_input_index(*scope.pass, step);
  const std::vector<int>& outputs = step.outputs;
  for (size_t location = 0; location < outputs.size(); ++location) {
    // A gap repeats the last state, so that it does not by itself need independentBlend.
    key.targets.push_back(
        draw.target(outputs[location] == kUnused ? outputs.size() - 1 : location));
  }
}

void RenderPassObjects::begin(Encoder& encoder, FrameImages& images, const Scope& scope) const {
  const Plan& plan = *scope.plan;
  std::vector<Surface> surfaces;
  std::vector<VkClearValue> clears;
  for (const Attachment& each : framebuffer_of(scope)) {
    surfaces.push_back(images.of_view(each.view));
    clears.push_back(clear_value(plan.format_of(each.view), each.clear));
    if (has_stencil(plan.format_of(each.view))) {
      clears.back().depthStencil.stencil =
          static_cast<uint32_t>(stencil_beside(scope, each).clear[0]);
    }
  }
  encoder.begin_render_pass(shape_of(scope), surfaces, clears, plan.area_of(*scope.pass));
}

void RenderPassObjects::begin_subpass(Encoder& encoder, const Scope& /*scope*/,
                                      size_t subpass) const {
  if (subpass > 0) encoder.record(&DeviceTable::CmdNextSubpass, VK_SUBPASS_CONTENTS_INLINE);
}

void RenderPassObjects::end(Encoder& encoder) const {
  encoder.record(&DeviceTable::CmdEndRenderPass);
}

}  // namespace tileproof::gpu
