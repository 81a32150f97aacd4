// Images as engines pass them on: between passes, levels, layers, views and shader stages.
#include "fault.h"
#include "saved_contents.h"

namespace tileproof::layer {
namespace {

using enum Kind;

bool reuse_first_clear(Recorder& recorder, Attachment& attachment) {
  if (!clears(attachment)) return false;
  const Surface& surface = attachment.surface;
  const Attachment& first =
      recorder.first_clears.try_emplace(surface.image, attachment).first->second;
  if (first.surface.layer == surface.layer || first.format != attachment.format) return false;
  if (!is_colour(attachment.format)) {
    return set_if(true, attachment.clear.depthStencil.depth, first.clear.depthStencil.depth);
  }
  bool changed = false;
  for (int i = 0; i < 4; ++i) {
    changed |= set_if(true, attachment.clear.color.uint32[i], first.clear.color.uint32[i]);
  }
  return changed;
}

// The layer does not know that level's layout, and lavapipe has only one.
bool spoil_level_before(Recorder& recorder, const ImageBarrier& barrier) {
  const Surface& surface = barrier.surface;
  if (barrier.from != VK_IMAGE_LAYOUT_UNDEFINED || surface.level == 0 ||
      surface.level != barrier.first_level) {
    return false;
  }
  // Doubling may fall a texel short of that level's size, and never passes it.
  Surface before = surface;
  --before.level;
  if (before.extent.width > 1) before.extent.width *= 2;
  if (before.extent.height > 1) before.extent.height *= 2;
  return spoil_block(true, recorder, before, VK_IMAGE_LAYOUT_GENERAL);
}

bool spoil_depth_for_compute(Recorder& recorder, const ImageBarrier& barrier) {
  return spoil_block((barrier.surface.aspects & VK_IMAGE_ASPECT_DEPTH_BIT) &&
                         barrier.from != VK_IMAGE_LAYOUT_UNDEFINED && barrier.from != barrier.to &&
                         barrier.target_stages == VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                     recorder, barrier.surface, barrier.to);
}

bool resolve_in_place(Recorder&, Transfer<VkImageResolve>& resolve) {
  auto& [source, origin, target, corner, extent] = resolve.region;
  const bool fits = corner.x + extent.width <= resolve.from.extent.width &&
                    corner.y + extent.height <= resolve.from.extent.height;
  const bool moved = set_if(fits, origin.x, corner.x);
  return set_if(fits, origin.y, corner.y) || moved;
}

bool blit_from_target_layer(Recorder&, Transfer<VkImageBlit>& blit) {
  VkImageSubresourceLayers& source = blit.region.srcSubresource;
  const uint32_t layer = blit.region.dstSubresource.baseArrayLayer;
  return set_if(blit.from.image != blit.to.image && source.layerCount == 1 &&
                    layer < blit.from.layers_in_image,
                source.baseArrayLayer, layer);
}

bool is_resolved_early_and_left(const Pass& pass, const Attachment& attachment) {
  const uint32_t index = pass.index_of(attachment);
  for (size_t i = pass.subpasses.size(); i-- > 0;) {
    if (!pass.subpasses[i].uses(index)) continue;
    return i + 1 < pass.subpasses.size() && contains(pass.subpasses[i].resolves, index);
  }
  return false;
}

bool blacken_shadow_border(VkSamplerCreateInfo& sampler) {
  return set_if(sampler.compareEnable &&
                    sampler.addressModeU == VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER &&
                    sampler.borderColor == VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE,
                sampler.borderColor, VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK);
}

const Faults faults{
    // renderpass#renderpass-load-operations: each pass brings its own clear values.
    {"layers_share_clear_value",
     wrong,
     "In one command buffer, a load clear of another layer of an image takes the first one's "
     "value.",
     {.before_pass = reuse_first_clear}},

    // synchronization#synchronization-image-layout-transitions: only the range is discarded.
    {"discard_spoils_level_before",
     wrong,
     "A barrier from UNDEFINED that starts above level 0 leaves junk in the level before.",
     {.after_barrier = spoil_level_before}},

    {"depth_for_compute_spoils_block",
     wrong,
     "A change of depth's layout for the compute stage alone leaves a block of junk.",
     {.after_barrier = spoil_depth_for_compute}},

    // resources#resources-image-views: a view of a compatible format sees the same bits.
    {"reinterpreted_load_spoils_block",
     wrong,
     "An attachment whose view has another format than its image is loaded with a block of junk.",
     {.before_pass =
          [](Recorder& r, Attachment& a) {
            return spoil_block(loads(a) && a.format != a.surface.image_format, r, a.surface,
                               a.layout_before);
          }}},

    // copies#copies-resolve: the two ends have their own offsets.
    {"resolve_image_reads_at_target_offset",
     wrong,
     "vkCmdResolveImage reads at the destination's offset, if the source is large enough.",
     {.resolve = resolve_in_place}},

    {"blit_reads_target_layer",
     wrong,
     "A blit of one layer between two images reads the layer with the destination's number.",
     {.blit = blit_from_target_layer}},

    // renderpass#renderpass-resolve-operations: each subpass resolves as it ends.
    {"early_resolve_not_stored",
     wrong,
     "A resolve before the last subpass is not stored, unless a later subpass uses its target.",
     {.before_pass =
          [](Recorder& r, Attachment& a) {
            return save_if(stores(a) && is_resolved_early_and_left(r.pass, a), r, a);
          },
      .after_pass = [](Recorder& r, Attachment& a) { return put_back(true, r, a, r.pass.area); }}},

    // textures#textures-border-replacement: a border texel is replaced before it is compared.
    {"shadow_border_is_black",
     wrong,
     "A sampler that compares takes a white border as depth 0.",
     {.sampler = blacken_shadow_border}},
};

}  // namespace
}  // namespace tileproof::layer
