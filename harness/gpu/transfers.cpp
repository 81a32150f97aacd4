#include "gpu/transfers.h"

#include <algorithm>

#include "gpu/translate.h"

namespace tileproof::gpu {
namespace {

VkOffset3D corner_of(Rect area) { return {area.x, area.y, 0}; }

VkExtent3D extent_of_area(Rect area) { return extent_of({area.width, area.height}); }

// The regions of a copy between an image and a buffer, in both versions.
struct Rows {
  // `span` holds whole rows. Where commands carry data, each row goes in two parts, as an atlas's
  // do.
  void add(const Ways& ways, Surface surface, VkImageAspectFlags aspect, Rect area,
           const HostSpan& span, VkDeviceSize texel_bytes) {
    const int left = ways.uploads == way::Uploads::mapped ? 0 : area.width / 8 * 4;
    for (const Rect part :
         {Rect{0, area.y, left, area.height}, Rect{left, area.y, area.width - left, area.height}}) {
      if (part.width == 0) continue;
      const VkBufferImageCopy& own = first.emplace_back(VkBufferImageCopy{
          span.offset + part.x * texel_bytes, static_cast<uint32_t>(left > 0 ? area.width : 0), 0,
          surface.layers(aspect), corner_of(part), extent_of_area(part)});
      second.push_back({VK_STRUCTURE_TYPE_BUFFER_IMAGE_COPY_2, nullptr, own.bufferOffset,
                        own.bufferRowLength, 0, own.imageSubresource, own.imageOffset,
                        own.imageExtent});
    }
  }

  std::vector<VkBufferImageCopy> first;
  std::vector<VkBufferImageCopy2> second;
};

// One command between two images, in either version. Both take the same operands.
template <class Region1, class Region2, class Info2>
struct ImageCommand {
  VkPipelineStageFlags2 stage;
  VkStructureType info_type;

  template <class First, class Second, class... More>
  void record(Encoder& encoder, First first, Second second, Surface from, Surface to,
              const Region1& region, const Region2& region2, More... more) const {
    const Access source = as_transfer_source(encoder.ways(), stage);
    const Access target = as_transfer_target(encoder.ways(), stage);
    encoder.transition(from, source);
    encoder.transition(to, target);
    const Info2 info{info_type,
                     nullptr,
                     from.image->handle(),
                     source.layout,
                     to.image->handle(),
                     target.layout,
                     1,
                     &region2,
                     more...};
    if (encoder.ways().has_commands2()) return encoder.record(second, &info);
    encoder.record(first, info.srcImage, source.layout, info.dstImage, target.layout, 1, &region,
                   more...);
  }
};

// Copies and resolves have regions of one shape.
template <class Wanted, class... Head>
Wanted moved(Surface from, Surface to, Region region, VkImageAspectFlags aspects, Head... head) {
  return {head...,
          from.layers(aspects),
          corner_of(region.from),
          to.layers(aspects),
          corner_of(region.to),
          extent_of_area(region.from)};
}

}  // namespace

void copy_buffer(const Encoder& encoder, const HostSpan& from, const HostSpan& to) {
  if (!encoder.ways().has_commands2()) {
    const VkBufferCopy region{from.offset, to.offset, to.size};
    return encoder.record(&DeviceTable::CmdCopyBuffer, from.buffer, to.buffer, 1, &region);
  }
  const VkBufferCopy2 region{VK_STRUCTURE_TYPE_BUFFER_COPY_2, nullptr, from.offset, to.offset,
                             to.size};
  const VkCopyBufferInfo2 info{
      VK_STRUCTURE_TYPE_COPY_BUFFER_INFO_2, nullptr, from.buffer, to.buffer, 1, &region};
  encoder.record(&DeviceTable::CmdCopyBuffer2, &info);
}

void upload(Encoder& encoder, Surface surface, const Image& rows) {
  const HostSpan span = encoder.resources().uploads.copy_of(rows.bytes.data(), rows.bytes.size());
  const auto [width, height] = surface.size();
  Rows regions;
  for (int y = 0; y < height; y += rows.size.height) {
    regions.add(encoder.ways(), surface, 0, {0, y, width, std::min(rows.size.height, height - y)},
                span, info(rows.format).bytes);
  }
  const Access target = as_transfer_target(encoder.ways(), VK_PIPELINE_STAGE_2_COPY_BIT);
  encoder.transition(surface, target);
  const VkCopyBufferToImageInfo2 info{VK_STRUCTURE_TYPE_COPY_BUFFER_TO_IMAGE_INFO_2,
                                      nullptr,
                                      span.buffer,
                                      surface.image->handle(),
                                      target.layout,
                                      count_of(regions.second),
                                      regions.second.data()};
  if (encoder.ways().has_commands2())
    return encoder.record(&DeviceTable::CmdCopyBufferToImage2, &info);
  encoder.record(&DeviceTable::CmdCopyBufferToImage, span.buffer, info.dstImage, target.layout,
                 count_of(regions.first), regions.first.data());
}

void download(const Encoder& encoder, Surface surface, VkImageAspectFlags aspect, Rect area,
              const HostSpan& to) {
  Rows regions;
  regions.add(encoder.ways(), surface, aspect, area, to, to.size / area.width / area.height);
  const VkCopyImageToBufferInfo2 info{VK_STRUCTURE_TYPE_COPY_IMAGE_TO_BUFFER_INFO_2,
                                      nullptr,
                                      surface.image->handle(),
                                      surface.last_access().layout,
                                      to.buffer,
                                      count_of(regions.second),
                                      regions.second.data()};
  if (encoder.ways().has_commands2())
    return encoder.record(&DeviceTable::CmdCopyImageToBuffer2, &info);
  encoder.record(&DeviceTable::CmdCopyImageToBuffer, info.srcImage, info.srcImageLayout, to.buffer,
                 count_of(regions.first), regions.first.data());
}

void copy_image(Encoder& encoder, Surface from, Surface to, Region region,
                VkImageAspectFlags aspects) {
  constexpr ImageCommand<VkImageCopy, VkImageCopy2, VkCopyImageInfo2> kCopy{
      VK_PIPELINE_STAGE_2_COPY_BIT, VK_STRUCTURE_TYPE_COPY_IMAGE_INFO_2};
  kCopy.record(
      encoder, &DeviceTable::CmdCopyImage, &DeviceTable::CmdCopyImage2, from, to,
      moved<VkImageCopy>(from, to, region, aspects),
      moved<VkImageCopy2>(from, to, region, aspects, VK_STRUCTURE_TYPE_IMAGE_COPY_2, nullptr));
}

void resolve_image(Encoder& encoder, Surface from, Surface to, Region region) {
  constexpr ImageCommand<VkImageResolve, VkImageResolve2, VkResolveImageInfo2> kResolve{
      VK_PIPELINE_STAGE_2_RESOLVE_BIT, VK_STRUCTURE_TYPE_RESOLVE_IMAGE_INFO_2};
  kResolve.record(
      encoder, &DeviceTable::CmdResolveImage, &DeviceTable::CmdResolveImage2, from, to,
      moved<VkImageResolve>(from, to, region, 0),
      moved<VkImageResolve2>(from, to, region, 0, VK_STRUCTURE_TYPE_IMAGE_RESOLVE_2, nullptr));
}

void blit_image(Encoder& encoder, Surface from, Surface to, Region region, const Blit& how) {
  constexpr ImageCommand<VkImageBlit, VkImageBlit2, VkBlitImageInfo2> kBlit{
      VK_PIPELINE_STAGE_2_BLIT_BIT, VK_STRUCTURE_TYPE_BLIT_IMAGE_INFO_2};
  const auto far_corner = [](Rect area) {
    return VkOffset3D{area.x + area.width, area.y + area.height, 1};
  };
  VkImageBlit first{from.layers(),
                    {corner_of(region.from), far_corner(region.from)},
                    to.layers(),
                    {corner_of(region.to), far_corner(region.to)}};
  if (how.mirrored) {
    std::swap(first.srcOffsets[0].x, first.srcOffsets[1].x);
    std::swap(first.dstOffsets[0].y, first.dstOffsets[1].y);
  }
  const VkImageBlit2 second{
      VK_STRUCTURE_TYPE_IMAGE_BLIT_2, nullptr,
      first.srcSubresource,           {first.srcOffsets[0], first.srcOffsets[1]},
      first.dstSubresource,           {first.dstOffsets[0], first.dstOffsets[1]}};
  kBlit.record(encoder, &DeviceTable::CmdBlitImage, &DeviceTable::CmdBlitImage2, from, to, first,
               second, to_vulkan(how.filter));
}

}  // namespace tileproof::gpu
