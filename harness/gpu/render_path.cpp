#include "gpu/render_path.h"

#include <algorithm>

#include "gpu/encoder.h"
#include "gpu/translate.h"
#include "gpu/validation.h"

namespace tileproof::gpu {
namespace {

bool may_change(const Scope& scope, std::span<const Scope::Subpass> subpasses, int view) {
  const Attachment* attached = scope.attachment(view);
  if (!attached) return false;
  const Plan& plan = *scope.plan;
  const auto uses = [&](const Scope::Subpass& each) { return plan.uses(*each.step, view); };
  const bool is_first_use = std::none_of(scope.subpasses.data(), subpasses.data(), uses);
  if (is_first_use && attached->starts_afresh()) return true;
  return std::ranges::any_of(subpasses, [&](const Scope::Subpass& each) {
    const auto writes = [&](const Command& command) {
      return plan.may_write(*each.step, command, view);
    };
    return std::ranges::any_of(each.commands, writes) ||
           std::ranges::count(each.resolves, plan.depth_of(*scope.pass), &StepResolve::from) > 0;
  });
}

}  // namespace

VkImageLayout drawn_layout(const Scope& scope, std::span<const Scope::Subpass> subpasses,
                           int view) {
  const Plan& plan = *scope.plan;
  const Ways& ways = scope.recording->ways;
  const Format format = plan.image_of(view).format;
  const VkImageLayout usual = layout_in(ways, attachment_layout(format));
  if (ways.layouts != way::Layouts::read_only || is_color(format) || scope.pass->on_chip_samples)
    return usual;
  const bool changes_depth = may_change(scope, subpasses, plan.depth_of(*scope.pass));
  const bool changes_stencil = may_change(scope, subpasses, plan.stencil_of(*scope.pass));
  if (!changes_depth && !changes_stencil) return VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL;
  if (!has_two_aspects(format) || changes_depth == changes_stencil) return usual;
  return changes_depth ? VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL
                       : VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL;
}

void record_feedback_barrier(const Encoder& encoder, const Scope& scope, bool with_depth) {
  Barrier barrier = feedback_barrier(encoder.ways().is_narrow(), with_depth);
  if (scope.pass->view_mask) barrier.flags |= VK_DEPENDENCY_VIEW_LOCAL_BIT;
  // Layer 1.4.341 takes dynamic rendering for no render pass instance here.
  const KnownFalseAlarm alarm(scope.pass->view_mask != 0,
                              {"VUID-vkCmdPipelineBarrier-dependencyFlags-01186"});
  encoder.barrier(barrier);
}

Destination RenderPath::destination_of(PassCache& /*passes*/, const Scope& scope,
                                       size_t subpass) const {
  return {scope.plan->samples_of(*scope.pass, *scope.subpasses[subpass].step),
          scope.pass->view_mask};
}

VkImageLayout RenderPath::input_layout(const Scope& scope, const Step& /*step*/, int view) const {
  return as_texture(scope.recording->ways, scope.plan->format_of(view), 0).layout;
}

uint32_t RenderPath::color_index(const Scope& /*scope*/, const Step& step, int view) const {
  return std::ranges::find(step.outputs, view) - step.outputs.begin();
}

const RenderPath& render_path(Path path) {
  switch (path) {
    case Path::sampled: return sampled_path();
    case Path::subpass: return subpass_path();
    case Path::dynamic: return dynamic_path();
    case Path::local_read: return local_read_path();
    case Path::raster_order: return raster_order_path();
    case Path::tile_image: break;
  }
  return tile_image_path();
}

std::optional<Lack> unless(bool is_present, LackKind kind, const char* name) {
  return is_present ? std::nullopt : std::optional(Lack{kind, name});
}

bool names_colour_resolve_modes(Path path) {
  return render_path(path).names_colour_resolve_modes();
}

}  // namespace tileproof::gpu
