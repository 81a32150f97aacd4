// What faults of loads and stores share: keeping an attachment's old contents, and spoiling new.
#pragma once

#include "recorder.h"

namespace tileproof::layer {

constexpr VkImageAspectFlags colour_or_depth =
    VK_IMAGE_ASPECT_COLOR_BIT | VK_IMAGE_ASPECT_DEPTH_BIT;

inline bool clears(const Attachment& a) {
  return a.load == VK_ATTACHMENT_LOAD_OP_CLEAR && !a.resolve_target;
}
inline bool loads(const Attachment& a) {
  return a.load == VK_ATTACHMENT_LOAD_OP_LOAD && !a.resolve_target;
}
inline bool stores(const Attachment& a) { return a.store == VK_ATTACHMENT_STORE_OP_STORE; }

template <class Operation>
VkImageAspectFlags aspects_with(Operation wanted, Operation main, Operation stencil) {
  return (main == wanted ? colour_or_depth : 0) |
         (stencil == wanted ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

// Before the pass. Returns false: the fault strikes only when the saved contents are put back.
bool save_if(bool trigger, Recorder& recorder, Attachment& attachment);
bool was_saved(const Attachment& attachment);  // For the running fault.

// After it.
bool put_back(bool trigger, Recorder& recorder, const Attachment& attachment, VkRect2D rect);

// Junk in the middle 16×16 block, as if that had been left compressed.
bool spoil_block(bool trigger, Recorder& recorder, const Surface& surface, Layout layout);

// Sets `outer` to `value`, apart from the render area within it.
bool spill_over(Recorder& recorder, const Attachment& attachment, VkRect2D outer,
                VkClearValue value);

// As a subpass ends: depth that it wrote, and that the next one shares, is back at its clear value.
bool lose_shared_depth(bool trigger, Recorder& recorder);

// Puts the saved pixels back in each 32×32 tile that equals `model` in these bits of every word.
void keep_old_tiles(Recorder& recorder, const Attachment& attachment, const Surface& model,
                    uint32_t compared_bits);

}  // namespace tileproof::layer
