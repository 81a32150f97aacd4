// Secondaries, submissions, barriers, layouts, and how images and pipelines were made.
#include <cmath>

#include "fault.h"
#include "pipeline.h"
#include "saved_contents.h"

namespace tileproof::layer {
namespace {

using enum Kind;

bool lose_last_secondary(Recorder& recorder, std::vector<VkCommandBuffer>& secondaries) {
  if (!recorder.in_pass || secondaries.size() < 2) return false;
  secondaries.pop_back();
  return true;
}

bool spoil_written(bool trigger, Recorder& recorder, const ImageBarrier& barrier) {
  return spoil_block(trigger && barrier.from != VK_IMAGE_LAYOUT_UNDEFINED, recorder,
                     barrier.surface, barrier.to);
}

bool is_sampled_only(const Surface& surface) {
  constexpr VkImageUsageFlags uncompressed = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                             VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                             VK_IMAGE_USAGE_STORAGE_BIT;
  return (surface.usage & VK_IMAGE_USAGE_SAMPLED_BIT) && !(surface.usage & uncompressed);
}

bool clear_in_image_format(Recorder&, Attachment& attachment) {
  const bool srgb_view = describe(attachment.format).numeric == Numeric::srgb;
  const bool srgb_image = describe(attachment.surface.image_format).numeric == Numeric::srgb;
  bool changed = false;
  for (int i = 0; i < 3 && clears(attachment) && srgb_view != srgb_image; ++i) {
    float& value = attachment.clear.color.float32[i];
    changed |= set_if(value > 0, value, std::pow(value, srgb_view ? 2.2F : 1 / 2.2F));
  }
  return changed;
}

bool stop_stencil_writes(Pipeline& pipeline) {
  pipeline.depth.front.writeMask = pipeline.depth.back.writeMask = 0;
  return has_stencil(pipeline.depth_format);
}

bool read_only_if_depth_is(Recorder& recorder, DrawCommand& draw) {
  const Layout layout = recorder.subpass().depth_layout;
  return layout.is_read_only(VK_IMAGE_ASPECT_DEPTH_BIT) &&
         !layout.is_read_only(VK_IMAGE_ASPECT_STENCIL_BIT) && draw.state.stencil_test &&
         set_if(true, draw.state.stencil_write_mask, Faces<uint32_t>{}) &&
         recorder.use_twin(draw, recorder.pass.area);
}

const Faults faults{
    {"last_secondary_lost",
     wrong,
     "Of several secondaries that one command executes in a pass, the last is lost.",
     {.execute = lose_last_secondary}},

    {"clear_lost_in_secondary",
     wrong,
     "vkCmdClearAttachments does nothing in a secondary, which may not know its framebuffer.",
     {.clear =
          [](Recorder& r, ClearCommand& clear) {
            if (r.secondary) clear.attachments.clear();
            return r.secondary;
          }}},

    {"batch_after_semaphore_lost",
     wrong,
     "A batch that waits for a semaphore signals without running its passes.",
     {.submit =
          [](Submission& s) {
            return set_if(s.semaphores_awaited > 0 && s.recorded.totals.passes > 0, s.executes,
                          false);
          }}},

    {"event_transition_spoils_block",
     wrong,
     "A change of layout in a wait for an event leaves a block of junk.",
     {.after_barrier =
          [](Recorder& r, const ImageBarrier& b) {
            return spoil_written(b.by_event && b.from != b.to, r, b);
          }}},

    {"read_only_optimal_spoils_block",
     wrong,
     "A barrier to READ_ONLY_OPTIMAL, which names no aspect, leaves a block of junk.",
     {.after_barrier =
          [](Recorder& r, const ImageBarrier& b) {
            return spoil_written(b.to == VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL, r, b);
          }}},

    {"final_transition_spoils_block",
     wrong,
     "A pass that ends by changing a stored attachment's layout leaves a block of junk.",
     {.after_pass =
          [](Recorder& r, Attachment& a) {
            return spoil_block(
                !r.pass.dynamic && stores(a) && a.layout_after.main != a.last_used_in, r, a.surface,
                a.layout_after);
          }}},

    {"read_only_depth_stops_stencil",
     wrong,
     "In a layout with read-only depth and writable stencil, stencil is not written.",
     {.twin = stop_stencil_writes, .draw = read_only_if_depth_is}},

    {"imageless_last_attachment_lost",
     wrong,
     "A pass with an imageless framebuffer does not store its last attachment.",
     {.before_pass =
          [](Recorder& r, Attachment& a) {
            return save_if(r.pass.imageless && stores(a) && &a == &r.pass.attachments.back(), r, a);
          },
      .after_pass = [](Recorder& r, Attachment& a) { return put_back(true, r, a, r.pass.area); }}},

    {"compressed_store_spoils_block",
     wrong,
     "A sampled colour target with no transfer or storage usage is stored with a block of junk.",
     {.after_pass =
          [](Recorder& r, Attachment& a) {
            return spoil_block(stores(a) && is_colour(a.format) && is_sampled_only(a.surface), r,
                               a.surface, a.layout_after);
          }}},

    {"clear_encoded_for_image_format",
     wrong,
     "A load clear through an sRGB or UNORM view of the other kind of image is encoded for the "
     "image.",
     {.before_pass = clear_in_image_format}},

    {"aliased_image_spoils_block",
     wrong,
     "An attachment in another living image's memory is stored with a block of junk.",
     {.after_pass =
          [](Recorder& r, Attachment& a) {
            return spoil_block(a.surface.aliases && stores(a), r, a.surface, a.layout_after);
          }}},

    {"saved_cache_loses_blending",
     wrong,
     "A pipeline from a saved cache does not blend into its first attachment.",
     {.pipeline =
          [](Pipeline& p) {
            return p.from_saved_cache && p.writes(0) &&
                   set_if(true, p.blends[0].blendEnable, VK_FALSE);
          }}},
};

}  // namespace
}  // namespace tileproof::layer
