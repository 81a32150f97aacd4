// Clears, loads, stores, resolves, render areas and contents that Vulkan leaves undefined.
#include <atomic>
#include <cmath>
#include <cstring>

#include "fault.h"
#include "rects.h"
#include "saved_contents.h"

namespace tileproof::layer {
namespace {

using enum Kind;

constexpr VkExtent2D tile{32, 32};

bool has_no_draws(const Recorder& recorder) { return recorder.of_pass.vertices == 0; }

bool save_cleared(Recorder& r, Attachment& a) { return save_if(clears(a) && stores(a), r, a); }
bool save_resolved(Recorder& r, Attachment& a) { return save_if(a.resolve_target, r, a); }

// Junk in the given aspects of the render area, or of `rect`; `layout` says when.
bool spoil(bool trigger, Recorder& recorder, const Attachment& attachment, Layout layout,
           VkImageAspectFlags aspects, const VkRect2D* rect = nullptr) {
  if (!trigger || !(aspects & attachment.surface.aspects)) return false;
  recorder.scribble(attachment.surface, layout, rect ? *rect : recorder.pass.area, aspects);
  return true;
}

// The render area grown to whole tiles, within the image.
VkRect2D in_whole_tiles(VkRect2D area, VkExtent2D image) {
  return overlap(in_whole_cells(area, tile), {{}, image});
}

bool keep_empty_tiles(Recorder& recorder, Attachment& attachment) {
  const bool whole_words = describe(attachment.format).total_bits() >= 32;
  if (!was_saved(attachment) || has_no_draws(recorder) || !whole_words) return false;
  const Surface cleared = recorder.save(attachment.saved, VK_IMAGE_LAYOUT_GENERAL);
  recorder.clear(cleared, VK_IMAGE_ASPECT_COLOR_BIT, attachment.clear);
  keep_old_tiles(recorder, attachment, cleared, ~0U);
  return true;
}

// Every fourth row comes out one code above the upper neighbour, which no rounding allows.
bool dither_clear(Recorder& recorder) {
  bool dithered = false;
  const auto [offset, extent] = recorder.pass.area;
  for (uint32_t i = 0; recorder.subpass_index == 0 && i < recorder.subpass().colours.size(); ++i) {
    if (recorder.subpass().colours[i] == unused) continue;
    const Attachment& attachment = recorder.pass.attachments[recorder.subpass().colours[i]];
    if (!clears(attachment) || describe(attachment.format).bits[3] != 1) continue;
    VkClearColorValue value = attachment.clear.color;
    bool between = false;
    for (int channel = 0; channel < 3; ++channel) {
      const float code = value.float32[channel] * 31;
      between |= set_if(std::fabs(code - std::round(code)) > 0.01F, value.float32[channel],
                        (std::ceil(code) + 1) / 31);
    }
    for (int y = 0; between && y < static_cast<int>(extent.height); y += 4) {
      recorder.fill(i, {{{offset.x, offset.y + y}, {extent.width, 1}}}, value);
    }
    dithered |= between;
  }
  return dithered;
}

bool junk_top_byte(Recorder& recorder, const Transfer<VkBufferImageCopy>& copy) {
  const VkBufferImageCopy& region = copy.region;
  if (describe(copy.from.format).bits[0] != 24 ||
      region.imageSubresource.aspectMask != VK_IMAGE_ASPECT_DEPTH_BIT) {
    return false;
  }
  const HostBuffer junk = recorder.host_buffer(4);
  junk.words[0] = 0xA5;
  const auto [width, height, depth] = region.imageExtent;
  const VkDeviceSize row = region.bufferRowLength ? region.bufferRowLength : width;
  // One copy a byte is slow, so every seventh texel has to do, and fewer in a large region.
  const uint32_t texels = width * height;
  std::vector<VkBufferCopy> bytes;
  for (uint32_t i = 0; i < texels; i += std::max(7U, texels / 8192 | 1)) {
    bytes.push_back({0, region.bufferOffset + (i / width * row + i % width) * 4 + 3, 1});
  }
  recorder.wait_for_all();
  recorder.device.CmdCopyBuffer(recorder.commands, junk.handle, copy.to_buffer, bytes.size(),
                                bytes.data());
  return true;
}

const Faults faults{
    {"junk_in_dont_care",
     legal,
     "Loads and stores of DONT_CARE leave junk in the render area.",
     {.before_pass =
          [](Recorder& r, Attachment& a) {
            return spoil(!a.may_alias, r, a, a.layout_before,
                         aspects_with(VK_ATTACHMENT_LOAD_OP_DONT_CARE, a.load, a.stencil_load));
          },
      .after_pass =
          [](Recorder& r, Attachment& a) {
            return spoil(!a.may_alias, r, a, a.layout_after,
                         aspects_with(VK_ATTACHMENT_STORE_OP_DONT_CARE, a.store, a.stencil_store));
          }}},

    {"junk_in_fresh_memory",
     legal,
     "New memory is full of bytes that read as NaN.",
     {.fresh_memory = [](void* bytes,
                         VkDeviceSize size) { return std::memset(bytes, 0xFF, size) != nullptr; }}},

    {"junk_from_undefined_layout",
     legal,
     "A barrier or a pass from the UNDEFINED layout fills the image with junk.",
     {.discarded =
          [](Recorder& r, const Surface& surface, Layout layout) {
            r.scribble(surface, layout, surface.whole());
            return true;
          }}},

    {"junk_above_d24",
     legal,
     "Reading back 24-bit depth leaves junk in the top byte.",
     {.after_read_back = junk_top_byte}},

    {"clear_skips_empty_tiles",
     wrong,
     "If the framebuffer was made for a LOAD pass, CLEAR leaves tiles without geometry as they "
     "were.",
     {.own_descriptors = true,
      .before_pass =
          [](Recorder& r, Attachment& a) {
            return a.framebuffer_made_for_load && is_colour(a.format) && a.samples == 1 &&
                   save_cleared(r, a);
          },
      .after_pass = keep_empty_tiles}},

    {"clear_lost_without_draws",
     wrong,
     "A pass with no draws does not clear.",
     {.before_pass = save_cleared,
      .after_pass = [](Recorder& r,
                       Attachment& a) { return put_back(has_no_draws(r), r, a, r.pass.area); }}},

    {"clear_lost_on_d32",
     wrong,
     "D32_SFLOAT is not cleared.",
     {.operations =
          [](const Pass&, Attachment& a) {
            return set_if(a.format == VK_FORMAT_D32_SFLOAT && clears(a), a.load,
                          VK_ATTACHMENT_LOAD_OP_DONT_CARE);
          }}},

    {"clear_lost_on_stencil",
     wrong,
     "Stencil is not cleared when depth is loaded.",
     {.operations =
          [](const Pass&, Attachment& a) {
            return set_if(
                has_stencil(a.format) && loads(a) && a.stencil_load == VK_ATTACHMENT_LOAD_OP_CLEAR,
                a.stencil_load, VK_ATTACHMENT_LOAD_OP_DONT_CARE);
          }}},

    {"clear_swaps_with_next_draw",
     wrong,
     "vkCmdClearAttachments between two draws runs after the second.",
     {.clear =
          [](Recorder& r, ClearCommand& clear) {
            if (r.of_subpass.draws > 0) std::swap(r.held_clear, clear);
            return r.of_subpass.draws > 0;
          }}},

    {"clear_dithered",
     wrong,
     "A clear of RGB5A1 to a value between codes is dithered past its neighbours.",
     {.subpass_start = dither_clear}},

    {"clear_rect_one_short",
     wrong,
     "vkCmdClearAttachments misses the last column of its rectangle.",
     {.clear =
          [](Recorder&, ClearCommand& clear) {
            if (clear.rects.empty()) return false;
            uint32_t& width = clear.rects[0].rect.extent.width;
            return set_if(width > 1, width, width - 1);
          }}},

    {"clear_srgb_not_encoded",
     wrong,
     "A load clear of an sRGB attachment stores about the linear value.",
     {.before_pass =
          [](Recorder&, Attachment& a) {
            bool changed = false;
            for (int i = 0; i < 3 && clears(a) && describe(a.format).numeric == Numeric::srgb;
                 ++i) {
              changed |=
                  set_if(true, a.clear.color.float32[i], std::pow(a.clear.color.float32[i], 2.2F));
            }
            return changed;
          }}},

    {"clear_ignores_render_area",
     wrong,
     "A load clear fills whole 32×32 tiles, beyond the render area.",
     {.after_pass =
          [](Recorder& r, Attachment& a) {
            return clears(a) && stores(a) && is_colour(a.format) &&
                   spill_over(r, a, in_whole_tiles(r.pass.area, a.surface.extent), a.clear);
          }}},

    {"depth_store_ignores_render_area",
     wrong,
     "Storing depth leaves junk in the tiles' rest outside the render area.",
     {.after_pass =
          [](Recorder& r, Attachment& a) {
            return stores(a) && has_depth(a.format) &&
                   spill_over(r, a, in_whole_tiles(r.pass.area, a.surface.extent),
                              junk_for(a.format));
          }}},

    {"depth_none_lost_with_stencil_load",
     wrong,
     "Depth with load and store NONE is lost when stencil is loaded and stored.",
     {.after_pass =
          [](Recorder& r, Attachment& a) {
            return spoil(has_stencil(a.format) && a.load == VK_ATTACHMENT_LOAD_OP_NONE &&
                             a.store == VK_ATTACHMENT_STORE_OP_NONE &&
                             a.stencil_load == VK_ATTACHMENT_LOAD_OP_LOAD &&
                             a.stencil_store == VK_ATTACHMENT_STORE_OP_STORE,
                         r, a, a.layout_after, VK_IMAGE_ASPECT_DEPTH_BIT);
          }}},

    {"store_none_discards",
     wrong,
     "Store NONE discards what was loaded, although nothing wrote to it.",
     {.after_pass =
          [](Recorder& r, Attachment& a) {
            return spoil(loads(a) && a.store == VK_ATTACHMENT_STORE_OP_NONE, r, a, a.layout_after,
                         colour_or_depth);
          }}},

    {"stencil_lost_with_depth",
     wrong,
     "Stored stencil is lost when depth's store is DONT_CARE.",
     {.after_pass =
          [](Recorder& r, Attachment& a) {
            return spoil(a.store == VK_ATTACHMENT_STORE_OP_DONT_CARE &&
                             a.stencil_store == VK_ATTACHMENT_STORE_OP_STORE,
                         r, a, a.layout_after, VK_IMAGE_ASPECT_STENCIL_BIT);
          }}},

    {"multisampled_load_lost",
     wrong,
     "A multisampled colour attachment is not loaded.",
     {.before_pass =
          [](Recorder& r, Attachment& a) {
            return spoil(loads(a) && a.samples > 1, r, a, a.layout_before,
                         VK_IMAGE_ASPECT_COLOR_BIT);
          }}},

    {"render_to_single_sampled_load_lost",
     wrong,
     "Multisampled rendering to a single-sampled image does not load it.",
     {.before_pass =
          [](Recorder& r, Attachment& a) {
            return spoil(loads(a) && r.pass.subpasses[0].renders_to_single_sampled, r, a,
                         a.layout_before, VK_IMAGE_ASPECT_COLOR_BIT);
          }}},

    {"partial_tile_not_stored",
     wrong,
     "The last column of tiles is not stored if it is narrower than 16 pixels.",
     {.before_pass =
          [](Recorder& r, Attachment& a) {
            return save_if(stores(a) && is_colour(a.format) && r.pass.area.extent.width % 16, r, a);
          },
      .after_pass =
          [](Recorder& r, Attachment& a) {
            VkRect2D rest = r.pass.area;
            rest.offset.x += static_cast<int>(rest.extent.width / 16 * 16);
            rest.extent.width %= 16;
            return put_back(true, r, a, rest);
          }}},

    {"resolve_lost_without_draws",
     wrong,
     "A multisampled pass with no draws does not resolve.",
     {.before_pass = save_resolved,
      .after_pass = [](Recorder& r,
                       Attachment& a) { return put_back(has_no_draws(r), r, a, r.pass.area); }}},

    {"resolve_lost_on_depth",
     wrong,
     "Depth is not resolved.",
     {.before_pass = [](Recorder& r,
                        Attachment& a) { return has_depth(a.format) && save_resolved(r, a); },
      .after_pass = [](Recorder& r, Attachment& a) { return put_back(true, r, a, r.pass.area); }}},

    {"resolve_lost_on_integers",
     wrong,
     "Integer colour is not resolved in the pass.",
     {.before_pass =
          [](Recorder& r, Attachment& a) {
            return describe(a.format).numeric == Numeric::integer && save_resolved(r, a);
          },
      .after_pass = [](Recorder& r, Attachment& a) { return put_back(true, r, a, r.pass.area); }}},

    {"resolve_only_first_attachment",
     wrong,
     "Of a subpass's colour resolves, only the first happens.",
     {.before_pass = save_resolved,
      .after_pass =
          [](Recorder& r, Attachment& a) {
            const uint32_t index = r.pass.index_of(a);
            bool later = false;
            for (const Subpass& subpass : r.pass.subpasses) {
              std::vector<uint32_t> targets = subpass.resolves;
              std::erase(targets, unused);
              later |= contains(targets, index) && targets[0] != index;
            }
            return put_back(later && is_colour(a.format), r, a, r.pass.area);
          }}},

    {"resolve_ignores_render_area",
     wrong,
     "A resolve writes junk in the tiles' rest outside the render area.",
     {.after_pass =
          [](Recorder& r, Attachment& a) {
            return a.resolve_target && is_colour(a.format) &&
                   spill_over(r, a, in_whole_tiles(r.pass.area, a.surface.extent),
                              junk_for(a.format));
          }}},

    {"resolve_image_one_short",
     wrong,
     "vkCmdResolveImage misses the last row.",
     {.resolve =
          [](Recorder&, Transfer<VkImageResolve>& resolve) {
            uint32_t& height = resolve.region.extent.height;
            return set_if(height > 1, height, height - 1);
          }}},

    {"rare_block_corruption",
     wrong,
     "One colour store in 50 has a 4×4 block of junk.",
     {.after_pass =
          [](Recorder& r, Attachment& a) {
            static std::atomic<uint32_t> stores_so_far = 0;
            const auto [offset, extent] = r.pass.area;
            if (!stores(a) || !is_colour(a.format) || extent.width < 8 || extent.height < 8)
              return false;
            const uint32_t count = ++stores_so_far;
            const VkRect2D block{{offset.x + static_cast<int>(count * 37 % (extent.width - 4)),
                                  offset.y + static_cast<int>(count * 91 % (extent.height - 4))},
                                 {4, 4}};
            return spoil(count % 50 == 0, r, a, a.layout_after, VK_IMAGE_ASPECT_COLOR_BIT, &block);
          }}},

    {"last_pixel_not_stored",
     wrong,
     "A pass with several subpasses does not store its very last pixel.",
     {.before_pass =
          [](Recorder& r, Attachment& a) {
            return save_if(stores(a) && r.pass.subpasses.size() > 1, r, a);
          },
      .after_pass =
          [](Recorder& r, Attachment& a) {
            const auto [offset, extent] = r.pass.area;
            return put_back(true, r, a,
                            {{offset.x + static_cast<int>(extent.width) - 1,
                              offset.y + static_cast<int>(extent.height) - 1},
                             {1, 1}});
          }}},
};

}  // namespace
}  // namespace tileproof::layer
