#include "gpu/paths/render_pass_objects.h"

#include <algorithm>

#include "gpu/encoder.h"
#include "gpu/input_indices.h"
#include "gpu/translate.h"

namespace tileproof::gpu {
namespace {

// The render pass's attachments: the instance's, with one for both depth and stencil, and then its
// other resolve targets.
std::vector<Attachment> framebuffer_of(const Scope& scope) {
  const Plan& plan = *scope.plan;
  std::vector<Attachment> all = scope.attached;
  std::erase_if(all, [&](const Attachment& each) {
    return plan.views[each.view].is_stencil && each.view != plan.depth_or_stencil_of(*scope.pass);
  });
  for (const StepResolve& resolve : scope.resolves()) {
    if (!scope.attachment(resolve.to)) all.push_back({resolve.to, Load::dont_care});
  }
  return all;
}

// The operations on colour or depth, and on stencil. An aspect that the pass leaves out is kept,
// and a resolve target's stencil has its depth's.
std::array<Attachment, 2> by_aspect(const Scope& scope, const Attachment& attachment) {
  const Plan& plan = *scope.plan;
  if (attachment.view != plan.depth_or_stencil_of(*scope.pass) ||
      !has_two_aspects(plan.image_of(attachment.view).format)) {
    return {attachment, attachment};
  }
  const auto or_kept = [&](int view) {
    return scope.attachment(view) ? *scope.attachment(view) : Attachment{};
  };
  return {or_kept(plan.depth_of(*scope.pass)), or_kept(plan.stencil_of(*scope.pass))};
}

PassShape::Attachment describe(const Scope& scope, const Attachment& attachment) {
  const ImageSpec& image = scope.plan->image_of(attachment.view);
  const auto [first, stencil] = by_aspect(scope, attachment);
  PassShape::Attachment result{image.format, image.samples, to_vulkan(first.load),
                               to_vulkan(first.store)};
  if (has_stencil(image.format)) {
    result.stencil_load = to_vulkan(stencil.load);
    result.stencil_store = to_vulkan(stencil.store);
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
  if (read() == Read::input && is_depth(scope.plan->format_of(view)))
    return layout_in(scope.recording->ways, VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL);
  if (read() == Read::input && step.writes(view)) return VK_IMAGE_LAYOUT_GENERAL;
  return RenderPath::input_layout(scope, step, view);
}

PassShape RenderPassObjects::shape_of(const Scope& scope) const {
  const Plan& plan = *scope.plan;
  const bool fetches = read() == Read::input;
  const int depth = plan.depth_or_stencil_of(*scope.pass);
  const Ways& ways = scope.recording->ways;
  PassShape shape{.disallow_merging = scope.recording->disallow_merging,
                  .on_chip_samples = scope.pass->on_chip_samples.value_or(0),
                  .view_mask = scope.pass->view_mask,
                  .has_narrow_dependencies = ways.is_narrow(),
                  .has_external_dependencies = ways.barriers == way::Barriers::by_render_pass,
                  .named_aspects = scope.recording->aspects_to_name()};
  const std::vector<Attachment> attached = framebuffer_of(scope);
  for (const Attachment& each : attached) shape.attachments.push_back(describe(scope, each));

  std::vector<std::vector<size_t>> uses(attached.size());
  for (const Scope::Subpass& from : scope.subpasses) {
    const Step& step = *from.step;
    const auto refer = [&](int view) {
      if (view == kUnused) return PassShape::Reference{};
      VkImageLayout layout = layout_in(ways, attachment_layout(plan.format_of(view)));
      if (view == depth) layout = drawn_layout(scope, {&from, 1}, view);
      if (fetches && plan.reads(step, view) && scope.pass->attachment(view))
        layout = input_layout(scope, step, view);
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

Destination RenderPassObjects::destination_of(PassCache& passes, const Scope& scope,
                                              size_t subpass) const {
  const PassShape shape = shape_of(scope);
  Destination destination = RenderPath::destination_of(passes, scope, subpass);
  destination.render_pass = passes.get(shape.compatible());
  destination.subpass = subpass;
  destination.raster_order = shape.subpasses[subpass].raster_order;
  return destination;
}

std::vector<Target> RenderPassObjects::targets_of(const Scope& scope, size_t subpass,
                                                  const Draw& draw) const {
  const std::vector<int>& outputs = scope.subpasses[subpass].step->outputs;
  std::vector<Target> targets(outputs.size());
  for (size_t location = 0; location < outputs.size(); ++location) {
    // A gap repeats the last state, so that it does not by itself need independentBlend.
    targets[location] = draw.target(outputs[location] == kUnused ? outputs.size() - 1 : location);
  }
  return targets;
}

void RenderPassObjects::begin(Encoder& encoder, FrameImages& images, const Scope& scope) const {
  Encoder::PassStart start{.area = scope.plan->area_of(*scope.pass),
                           .has_secondaries = encoder.ways().has_secondaries()};
  for (const Attachment& each : framebuffer_of(scope)) {
    const Format format =
        start.surfaces.emplace_back(images.of_view(each.view, scope.pass->view_mask)).format();
    const auto [first, stencil] = by_aspect(scope, each);
    VkClearValue& clear = start.clears.emplace_back(clear_value(format, first.clear));
    if (has_stencil(format)) clear.depthStencil.stencil = static_cast<uint32_t>(stencil.clear[0]);
  }
  encoder.begin_render_pass(shape_of(scope), start);
}

void RenderPassObjects::begin_subpass(Encoder& encoder, const Scope& /*scope*/,
                                      size_t subpass) const {
  if (subpass > 0) encoder.next_subpass(encoder.ways().has_secondaries());
}

void RenderPassObjects::end(Encoder& encoder) const { encoder.end_render_pass(); }

}  // namespace tileproof::gpu
