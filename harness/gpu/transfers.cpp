#include "gpu/transfers.h"

#include <algorithm>

#include "gpu/translate.h"
#include "plan/levels.h"

namespace tileproof::gpu {
namespace {

constexpr VkImageLayout kSource = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
constexpr VkImageLayout kDestination = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;

template <class Command, class Region, class... More>
void record_transfer(Encoder& encoder, Command command, Surface from, Surface to,
                     const Region& region, More... more) {
  encoder.transition(from, kSource);
  encoder.transition(to, kDestination);
  encoder.record(command, from.image->handle(), kSource, to.image->handle(), kDestination, 1,
                 &region, more...);
}

// No transfer can reach a transient image. This fills its memory, and the tile memory too.
void clear_in_a_pass(Encoder& encoder, Surface surface, const VkClearValue& value) {
  const Format format = surface.format();
  const VkImageLayout layout = attachment_layout(format);
  PassShape shape{{{format, surface.image->spec.samples, VK_ATTACHMENT_LOAD_OP_CLEAR,
                    VK_ATTACHMENT_STORE_OP_STORE, VK_ATTACHMENT_LOAD_OP_CLEAR,
                    VK_ATTACHMENT_STORE_OP_STORE, layout, layout}},
                  {{}}};
  PassShape::Subpass& subpass = shape.subpasses[0];
  (is_color(format) ? subpass.colors.emplace_back() : subpass.depth) = {0, layout};
  encoder.begin_render_pass(shape, {surface}, {value}, whole(surface.size()));
  encoder.record(&DeviceTable::CmdEndRenderPass);
}

}  // namespace

void upload(Encoder& encoder, Surface surface, const Image& rows) {
  const HostSpan span = encoder.resources().uploads.copy_of(rows.bytes.data(), rows.bytes.size());
  const auto [width, height] = surface.size();
  std::vector<VkBufferImageCopy> regions;
  for (int y = 0; y < height; y += rows.size.height) {
    regions.push_back({.bufferOffset = span.offset,
                       .imageSubresource = surface.layers(),
                       .imageOffset = {0, y, 0},
                       .imageExtent = extent_of({width, std::min(rows.size.height, height - y)})});
  }
  encoder.transition(surface, kDestination);
  encoder.record(&DeviceTable::CmdCopyBufferToImage, span.buffer, surface.image->handle(),
                 kDestination, count_of(regions), regions.data());
}

void fill_with_poison_value(Encoder& encoder, Surface surface) {
  const Format format = surface.format();
  VkClearValue value = clear_value(format, poison_value(format));
  if (!is_color(format))
    value.depthStencil.stencil = static_cast<uint32_t>(poison_value(Format::S8_UINT)[0]);
  if (surface.image->use.is_transient()) return clear_in_a_pass(encoder, surface, value);
  const VkImageSubresourceRange range = surface.range();
  encoder.transition(surface, kDestination);
  if (is_color(format)) {
    encoder.record(&DeviceTable::CmdClearColorImage, surface.image->handle(), kDestination,
                   &value.color, 1, &range);
  } else {
    encoder.record(&DeviceTable::CmdClearDepthStencilImage, surface.image->handle(), kDestination,
                   &value.depthStencil, 1, &range);
  }
}

void copy_image(Encoder& encoder, Surface from, Surface to) {
  record_transfer(encoder, &DeviceTable::CmdCopyImage, from, to,
                  VkImageCopy{from.layers(), {}, to.layers(), {}, extent_of(from.size())});
}

void resolve_image(Encoder& encoder, Surface from, Surface to) {
  record_transfer(encoder, &DeviceTable::CmdResolveImage, from, to,
                  VkImageResolve{from.layers(), {}, to.layers(), {}, extent_of(from.size())});
}

void blit_nearest(Encoder& encoder, Surface from, Surface to, bool mirrored) {
  VkImageBlit region{from.layers(),
                     {{}, {from.size().width, from.size().height, 1}},
                     to.layers(),
                     {{}, {to.size().width, to.size().height, 1}}};
  if (mirrored) {
    std::swap(region.srcOffsets[0].x, region.srcOffsets[1].x);
    std::swap(region.dstOffsets[0].y, region.dstOffsets[1].y);
  }
  record_transfer(encoder, &DeviceTable::CmdBlitImage, from, to, region, VK_FILTER_NEAREST);
}

}  // namespace tileproof::gpu
