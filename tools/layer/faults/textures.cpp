// How textures are filled and viewed.
#include "fault.h"
#include "saved_contents.h"

namespace tileproof::layer {
namespace {

using enum Kind;

// The layer does not know level 0's layout, and lavapipe has only one.
bool spoil_top_of_chain(Recorder& recorder, Transfer<VkImageBlit>& blit) {
  const VkImageSubresourceLayers& target = blit.region.dstSubresource;
  const VkExtent2D size = blit.to.at(target.mipLevel, 0).extent;
  return spoil_block(blit.from.image == blit.to.image && size.width == 1 && size.height == 1 &&
                         blit.to.extent.width != blit.to.extent.height,
                     recorder, blit.to.at(0, target.baseArrayLayer), VK_IMAGE_LAYOUT_GENERAL);
}

bool start_chain_at_top(const Surface& image, VkImageViewCreateInfo& view) {
  VkImageSubresourceRange& range = view.subresourceRange;
  const uint32_t levels = std::min(range.levelCount, image.levels_in_image - range.baseMipLevel);
  return set_if(levels > 1, range.baseMipLevel, 0);
}

bool pack_rows_of_part(Recorder&, Transfer<VkBufferImageCopy>& upload) {
  VkBufferImageCopy& region = upload.region;
  const uint32_t whole_width = upload.to.at(region.imageSubresource.mipLevel, 0).extent.width;
  const uint32_t width = region.imageExtent.width;
  return set_if(
      width < whole_width && region.bufferRowLength > width && region.imageExtent.height > 1,
      region.bufferRowLength, 0);
}

const Faults faults{
    // After Flutter's pull request 161192 and issue 161283, on Adreno.
    {"last_level_blit_spoils_first",
     wrong,
     "A blit down to the 1×1 level of an image that is not square leaves junk in level 0.",
     {.blit = spoil_top_of_chain}},

    // textures#textures-image-level-selection: levels count from the view's base.
    {"mipmapped_view_starts_at_level_zero",
     wrong,
     "A view of several levels starts at level 0, whatever its baseMipLevel.",
     {.view = start_chain_at_top}},

    // copies#copies-buffers-images-addressing: an atlas is updated from part of a larger picture.
    {"partial_upload_ignores_row_length",
     wrong,
     "An upload into part of an image's width takes its rows as tightly packed.",
     {.upload = pack_rows_of_part}},

    // copies#VkBlitImageInfo2: the filter has moved into the structure.
    {"blit2_loses_filter",
     wrong,
     "vkCmdBlitImage2 takes LINEAR as NEAREST.",
     {.blit =
          [](Recorder&, Transfer<VkImageBlit>& blit) {
            return set_if(blit.second_form, blit.filter, VK_FILTER_NEAREST);
          }}},
};

}  // namespace
}  // namespace tileproof::layer
