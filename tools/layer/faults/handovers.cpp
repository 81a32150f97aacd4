// An image's contents, as one pass, dispatch or transfer hands them to the next.
#include <bit>

#include "fault.h"
#include "saved_contents.h"

namespace tileproof::layer {
namespace {

using enum Kind;

bool spoil_computed_target(Recorder& recorder, const ImageBarrier& barrier) {
  const bool to_attachment = barrier.to == VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL ||
                             barrier.to == VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL;
  return spoil_block(to_attachment && barrier.from == VK_IMAGE_LAYOUT_GENERAL &&
                         (barrier.surface.usage & VK_IMAGE_USAGE_STORAGE_BIT),
                     recorder, barrier.surface, barrier.to);
}

// The layer does not know the stencil's layout, and lavapipe has only one.
bool spoil_other_aspect(Recorder& recorder, const ImageBarrier& barrier) {
  Surface stencil = barrier.surface;
  stencil.aspects = VK_IMAGE_ASPECT_STENCIL_BIT;
  return spoil_block(barrier.surface.aspects == VK_IMAGE_ASPECT_DEPTH_BIT &&
                         has_stencil(stencil.format) && barrier.from != barrier.to &&
                         barrier.from != VK_IMAGE_LAYOUT_UNDEFINED,
                     recorder, stencil, VK_IMAGE_LAYOUT_GENERAL);
}

Surface lowest_of(const Surface& surface, uint32_t layer_mask) {
  Surface one = surface;
  one.layer += std::countr_zero(layer_mask);
  one.layer_mask = 1;
  return one;
}

bool load_first_views_depth(Recorder& recorder, Attachment& attachment) {
  Surface depth = attachment.surface;
  depth.aspects &= VK_IMAGE_ASPECT_DEPTH_BIT;
  const uint32_t later_views = depth.layer_mask & (depth.layer_mask - 1);
  if (!recorder.pass.multiview() || !loads(attachment) || !depth.aspects || !later_views ||
      attachment.layout_before.main == VK_IMAGE_LAYOUT_UNDEFINED) {
    return false;
  }
  const Surface first = recorder.save(lowest_of(depth, depth.layer_mask), attachment.layout_before);
  for (uint32_t rest = later_views; rest; rest &= rest - 1) {
    recorder.restore(first, lowest_of(depth, rest), attachment.layout_before, recorder.pass.area);
  }
  return true;
}

// Dynamic rendering lists a resolve target right after its source.
bool is_resolved_colour(const Pass& pass, const Attachment& attachment) {
  const uint32_t index = pass.index_of(attachment);
  for (const Subpass& subpass : pass.subpasses) {
    for (size_t i = 0; i < subpass.colours.size(); ++i) {
      if (subpass.colours[i] != index) continue;
      if (pass.dynamic) return contains(subpass.resolves, index + 1);
      if (i < subpass.resolves.size() && subpass.resolves[i] != unused &&
          is_colour(pass.attachments[subpass.resolves[i]].format)) {
        return true;
      }
    }
  }
  return false;
}

bool spoil_after_wide_stages(Recorder& recorder, const ImageBarrier& barrier) {
  const bool only_wide = barrier.source_stages && !(barrier.source_stages & UINT32_MAX);
  return spoil_block(only_wide && barrier.from == VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, recorder,
                     barrier.surface, barrier.to);
}

bool spoil_general_depth(Recorder& recorder, Attachment& attachment) {
  const Subpass& last = recorder.subpass();
  return spoil_block(last.depth == recorder.pass.index_of(attachment) &&
                         last.depth_layout.main == VK_IMAGE_LAYOUT_GENERAL && clears(attachment) &&
                         stores(attachment),
                     recorder, attachment.surface, attachment.layout_after);
}

const Faults faults{
    // synchronization#synchronization-image-layout-transitions: as between compute lighting and
    // the transparent draws over it.
    {"storage_to_attachment_spoils_block",
     wrong,
     "A barrier that takes a storage image from GENERAL to an attachment layout leaves a block of "
     "junk.",
     {.after_barrier = spoil_computed_target}},

    // synchronization#synchronization-image-memory-barriers: each aspect may have its own layout.
    {"depth_transition_spoils_stencil",
     wrong,
     "A barrier that changes only depth's layout leaves a block of junk in the image's stencil.",
     {.after_barrier = spoil_other_aspect}},

    // renderpass#renderpass-multiview: each view loads its own layer.
    {"multiview_loads_first_views_depth",
     wrong,
     "With multiview, every view loads the first view's depth.",
     {.before_pass = load_first_views_depth}},

    // renderpass#renderpass-resolve-operations: a resolve does not replace the store.
    {"resolved_samples_not_stored",
     wrong,
     "A multisampled colour attachment that a pass both resolves and stores is only resolved.",
     {.before_pass =
          [](Recorder& r, Attachment& a) {
            return save_if(stores(a) && is_resolved_colour(r.pass, a), r, a);
          },
      .after_pass = [](Recorder& r, Attachment& a) { return put_back(true, r, a, r.pass.area); }}},

    // synchronization#VkPipelineStageFlagBits2: COPY, BLIT, RESOLVE and CLEAR lie above bit 31.
    {"wide_source_stage_spoils_block",
     wrong,
     "A barrier from TRANSFER_DST whose source stages only synchronization2 has leaves a block of "
     "junk.",
     {.after_barrier = spoil_after_wide_stages}},

    // resources#resources-image-layouts: GENERAL serves every use, so no later transition expands a
    // fast clear.
    {"general_depth_clear_spoils_block",
     wrong,
     "Depth that a pass clears and stores in the GENERAL layout has a block of junk.",
     {.after_pass = spoil_general_depth}},

    {"depth_lost_between_subpasses",
     wrong,
     "In every format, depth is back at its clear value when the next subpass begins.",
     {.subpass_end = [](Recorder& r) { return lose_shared_depth(true, r); }}},
};

}  // namespace
}  // namespace tileproof::layer
