#include "saved_contents.h"

#include <bit>

#include "fault.h"
#include "rects.h"

namespace tileproof::layer {

bool save_if(bool trigger, Recorder& recorder, Attachment& attachment) {
  if (!trigger) return false;
  attachment.saved = recorder.save(attachment.surface, attachment.layout_before);
  attachment.saved_for.push_back(running_fault);
  return false;
}

bool was_saved(const Attachment& attachment) {
  return std::ranges::find(attachment.saved_for, running_fault) != attachment.saved_for.end();
}

bool put_back(bool trigger, Recorder& recorder, const Attachment& attachment, VkRect2D rect) {
  if (!trigger || !was_saved(attachment) || is_empty(rect)) return false;
  recorder.restore(attachment.saved, attachment.surface, attachment.layout_after, rect);
  return true;
}

bool spoil_block(bool trigger, Recorder& recorder, const Surface& surface, Layout layout) {
  if (!trigger) return false;
  const VkOffset2D middle{static_cast<int>(surface.extent.width / 2),
                          static_cast<int>(surface.extent.height / 2)};
  recorder.scribble(surface, layout,
                    overlap(in_whole_cells({middle, {1, 1}}, {16, 16}), surface.whole()));
  return true;
}

bool spill_over(Recorder& recorder, const Attachment& attachment, VkRect2D outer,
                VkClearValue value) {
  const std::vector<VkRect2D> parts = around(recorder.pass.area, outer);
  for (const VkRect2D& part : parts) {
    recorder.paint(attachment.surface, attachment.layout_after, part, colour_or_depth, value);
  }
  return !parts.empty() && (attachment.surface.aspects & colour_or_depth);
}

bool lose_shared_depth(bool trigger, Recorder& recorder) {
  const Pass& pass = recorder.pass;
  const uint32_t index = recorder.subpass().depth;
  if (!trigger || index == unused || !recorder.of_subpass.wrote_depth ||
      recorder.subpass_index + 1 == pass.subpasses.size() ||
      pass.subpasses[recorder.subpass_index + 1].depth != index) {
    return false;
  }
  const Attachment& depth = pass.attachments[index];
  if (!has_depth(depth.format)) return false;
  recorder.clear_depth(depth.clear.depthStencil.depth);
  return true;
}

void keep_old_tiles(Recorder& recorder, const Attachment& attachment, const Surface& model,
                    uint32_t compared_bits) {
  constexpr uint32_t tile = 32;
  const uint32_t words_per_pixel = describe(attachment.format).total_bits() / 32;
  const Device& device = recorder.device;
  const auto [width, height] = attachment.surface.extent;
  const Surface drawn = recorder.save(attachment.surface, attachment.layout_after);

  constexpr VkDeviceSize header_bytes = 16;
  const VkDeviceSize image_bytes = VkDeviceSize{width} * height * words_per_pixel * 4;
  const HostBuffer buffer = recorder.host_buffer(header_bytes + 3 * image_bytes);
  buffer.words[0] = width;
  buffer.words[1] = height;
  buffer.words[2] = words_per_pixel;
  buffer.words[3] = compared_bits;
  const uint32_t first_layer = std::countr_zero(drawn.layer_mask);
  VkBufferImageCopy region{.bufferOffset = header_bytes,
                           .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, first_layer, 1},
                           .imageExtent = {width, height, 1}};
  for (VkImage image : {drawn.image, model.image, attachment.saved.image}) {
    device.CmdCopyImageToBuffer(recorder.commands, image, VK_IMAGE_LAYOUT_GENERAL, buffer.handle, 1,
                                &region);
    region.bufferOffset += image_bytes;
  }
  recorder.dispatch(
      {
#include "keep_old_tiles.inc"
      },
      buffer.handle, {(width + tile - 1) / tile, (height + tile - 1) / tile});
  region.bufferOffset = header_bytes;
  device.CmdCopyBufferToImage(recorder.commands, buffer.handle, drawn.image,
                              VK_IMAGE_LAYOUT_GENERAL, 1, &region);
  recorder.wait_for_all();
  recorder.restore(drawn, attachment.surface, attachment.layout_after, recorder.pass.area);
}

}  // namespace tileproof::layer
