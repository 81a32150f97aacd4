#include "gpu/paths/render_pass_objects.h"

#include <algorithm>

#include "gpu/post_passes.h"

namespace tileproof::gpu {
namespace {

// The plan's attachments that are the render pass's, in order. Resolve targets follow them.
std::vector<int> attached_images(const Scope& scope) {
  std::vector<int> attached;
  for (int i = 0; i < scope.plan->attachment_count(); ++i) {
    if (scope.is_attached(i) && i != scope.plan->stencil()) attached.push_back(i);
  }
  return attached;
}

std::vector<int> resolved_images(const Scope& scope) {
  std::vector<int> resolved = scope.resolves;
  std::erase(resolved, scope.plan->stencil());
  return scope.plan->render_to_single_sampled ? std::vector<int>{} : resolved;
}

PassShape::Attachment describe(const Scope& scope, int attachment) {
  const Plan& plan = *scope.plan;
  PassShape::Attachment result{
      device_format(plan.attachments[attachment]), plan.render_to_single_sampled ? 1 : plan.samples,
      vulkan_op(scope.ops[attachment]->load), vulkan_op(scope.ops[attachment]->store)};
  if (has_stencil(result.format)) {
    result.stencil_load = vulkan_op(scope.ops[plan.stencil()]->load);
    result.stencil_store = vulkan_op(scope.ops[plan.stencil()]->store);
  }
  return result;
}

// The last subpass that draws to an attachment resolves it.
void add_resolve(PassShape& shape, uint32_t source, VkResolveModeFlagBits mode) {
  const Format format = shape.attachments[source].format;
  const VkImageLayout layout = is_color(format) ? VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL
                                                : VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
  const PassShape::Reference target{count_of(shape.attachments), layout};
  shape.attachments.push_back({.format = format,
                               .stencil_store = VK_ATTACHMENT_STORE_OP_STORE,
                               .first_layout = layout,
                               .last_layout = layout});
  for (auto subpass = shape.subpasses.rbegin(); subpass != shape.subpasses.rend(); ++subpass) {
    if (subpass->depth.attachment == source) {
      subpass->depth_resolve = target;
      subpass->depth_resolve_mode = mode;
      return;
    }
    const auto color =
        std::ranges::find(subpass->colors, source, &PassShape::Reference::attachment);
    if (color != subpass->colors.end()) {
      subpass->resolves.resize(subpass->colors.size());
      subpass->resolves[color - subpass->colors.begin()] = target;
      return;
    }
  }
}

void add_post_subpass(PassShape& shape, uint32_t resolved) {
  constexpr VkImageLayout kRead = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
  shape.subpasses.push_back(
      {.colors = {{count_of(shape.attachments), VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL}},
       .inputs = {{}, {resolved, kRead}}});
  shape.attachments.push_back(shape.attachments[resolved]);
  shape.attachments[resolved].last_layout = kRead;
}

void preserve_between_uses(PassShape& shape, const std::vector<size_t>& uses, uint32_t attachment) {
  for (size_t subpass = uses.front(); subpass < uses.back(); ++subpass) {
    if (!std::ranges::count(uses, subpass))
      shape.subpasses[subpass].preserved.push_back(attachment);
  }
}

}  // namespace

VkImageLayout RenderPassObjects::input_layout(const Scope& scope, const Step& step,
                                              int attachment) const {
  if (read() == Read::texture) return VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
  if (attachment == scope.plan->depth()) return VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL;
  return step.writes(attachment) ? VK_IMAGE_LAYOUT_GENERAL
                                 : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
}

PassShape RenderPassObjects::shape_of(const Scope& scope) const {
  const Plan& plan = *scope.plan;
  const bool fetches = read() == Read::input;
  PassShape shape{.disallow_merging = scope.pass->disallow_merging,
                  .on_chip_samples = plan.render_to_single_sampled ? plan.samples : 0};
  const std::vector<int> attached = attached_images(scope);
  for (const int attachment : attached) shape.attachments.push_back(describe(scope, attachment));
  const auto index_of = [&](int attachment) {
    return static_cast<uint32_t>(std::ranges::find(attached, attachment) - attached.begin());
  };

  std::vector<std::vector<size_t>> uses(attached.size());
  for (const auto& [step, commands] : scope.subpasses) {
    const auto refer = [&, step = step](int attachment, VkImageLayout layout) {
      if (attachment == kUnused) return PassShape::Reference{};
      const bool is_read = attachment == plan.depth() ? step->reads_depth : step->reads(attachment);
      if (fetches && is_read) layout = input_layout(scope, *step, attachment);
      const uint32_t index = index_of(attachment);
      if (uses[index].empty()) shape.attachments[index].first_layout = layout;
      shape.attachments[index].last_layout = layout;
      uses[index].push_back(shape.subpasses.size());
      return PassShape::Reference{index, layout};
    };
    PassShape::Subpass subpass{.disallow_merging = step->disallow_merging};
    for (const int output : step->outputs) {
      subpass.colors.push_back(refer(output, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL));
      if (fetches && output != kUnused && step->reads(output)) allow_feedback(subpass);
    }
    if (step->has_depth) {
      subpass.depth = refer(plan.depth(), VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
      if (plan.render_to_single_sampled) {
        subpass.depth_resolve_mode = VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
      }
    }
    if (fetches) {
      for (const int input : step->inputs) subpass.inputs.push_back(refer(input, {}));
      if (step->reads_depth) subpass.inputs.push_back(refer(plan.depth(), {}));
    }
    shape.subpasses.push_back(std::move(subpass));
  }
  for (uint32_t i = 0; i < uses.size(); ++i) preserve_between_uses(shape, uses[i], i);
  std::optional<uint32_t> post_source;
  for (const int attachment : resolved_images(scope)) {
    if (attachment == plan.read_by_post_subpass()) post_source = count_of(shape.attachments);
    add_resolve(shape, index_of(attachment), resolve_mode(plan.attachments[attachment]));
  }
  if (post_source) add_post_subpass(shape, *post_source);
  return shape;
}

void RenderPassObjects::describe_target(PassCache& passes, const Scope& scope, size_t subpass,
                                        const Draw& draw, PipelineKey& key) const {
  const PassShape shape = shape_of(scope);
  key.render_pass = passes.get(shape.compatible());
  key.subpass = subpass;
  key.raster_order = shape.subpasses[subpass].raster_order;
  const std::vector<int>& outputs = scope.subpasses[subpass].step->outputs;
  for (size_t location = 0; location < outputs.size(); ++location) {
    // A gap repeats the last state, so that it does not by itself need independentBlend.
    key.targets.push_back(
        draw.target(outputs[location] == kUnused ? outputs.size() - 1 : location));
  }
}

void RenderPassObjects::begin(Recorder& recorder, const Scope& scope) const {
  const Plan& plan = *scope.plan;
  std::vector<DeviceImage*> images;
  std::vector<VkClearValue> clears;
  for (const int i : attached_images(scope)) {
    images.push_back(recorder.attachments[i]);
    clears.push_back(clear_value(device_format(plan.attachments[i]), scope.ops[i]->clear));
    if (has_stencil(plan.attachments[i].format)) {
      clears.back().depthStencil.stencil =
          static_cast<uint32_t>(scope.ops[plan.stencil()]->clear[0]);
    }
  }
  for (const int i : resolved_images(scope)) images.push_back(recorder.resolve_targets[i]);
  if (scope.is_resolving(plan.read_by_post_subpass())) {
    images.push_back(recorder.post_subpass_target);
  }
  recorder.begin_render_pass(shape_of(scope), images, clears, plan.area_of(*scope.pass));
}

void RenderPassObjects::begin_subpass(Recorder& recorder, const Scope& /*scope*/,
                                      size_t subpass) const {
  if (subpass > 0) vkCmdNextSubpass(recorder.commands, VK_SUBPASS_CONTENTS_INLINE);
}

void RenderPassObjects::end(Recorder& recorder, const Scope& scope) const {
  if (const int source = scope.plan->read_by_post_subpass(); scope.is_resolving(source)) {
    record_post_subpass(recorder, shape_of(scope), *recorder.resolve_targets[source]);
  }
  vkCmdEndRenderPass(recorder.commands);
}

}  // namespace tileproof::gpu
