#include "gpu/transfers.h"

#include <bit>
#include <cstring>

#include "gpu/translate.h"
#include "plan/levels.h"
#include "program/library.h"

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

}  // namespace

void upload(Encoder& encoder, Surface surface, const Image& texels) {
  const HostSpan span =
      encoder.resources().uploads.copy_of(texels.bytes.data(), texels.bytes.size());
  const VkBufferImageCopy region{.bufferOffset = span.offset,
                                 .imageSubresource = surface.layers(),
                                 .imageExtent = extent_of(texels.size)};
  encoder.transition(surface, kDestination);
  encoder.record(&DeviceTable::CmdCopyBufferToImage, span.buffer, surface.image->handle(),
                 kDestination, 1, &region);
}

void fill_with_poison_value(Encoder& encoder, Surface surface) {
  const VkImageSubresourceRange range = surface.range();
  VkClearValue value = clear_value(surface.format(), poison_value(surface.format()));
  encoder.transition(surface, kDestination);
  if (is_color(surface.format())) {
    encoder.record(&DeviceTable::CmdClearColorImage, surface.image->handle(), kDestination,
                   &value.color, 1, &range);
    return;
  }
  value.depthStencil.stencil = static_cast<uint32_t>(poison_value(Format::S8_UINT)[0]);
  encoder.record(&DeviceTable::CmdClearDepthStencilImage, surface.image->handle(), kDestination,
                 &value.depthStencil, 1, &range);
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

Program sample_reader(Format format) {
  const Scalar type = info(format).is_integer() ? Scalar::integer : Scalar::real;
  const auto fits = [&](const Interface& each) {
    return each.multisampled && each.textures[0] == type;
  };
  return common_programs().find({"read_samples"}, fits).value();
}

Download::Download(Encoder& encoder, Surface surface, Format format, const Pipeline& reader)
    : format_(format), size_(surface.size()), samples_(surface.image->spec.samples) {
  const size_t texel_bytes = samples_ > 1 ? sizeof(Codes) : info(format).bytes;
  span_ = encoder.resources().downloads.take(texel_bytes * size_.pixels() * samples_);
  if (samples_ == 1) {
    const VkBufferImageCopy region{.bufferOffset = span_.offset,
                                   .imageSubresource = surface.layers(one_aspect(format)),
                                   .imageExtent = extent_of(size_)};
    encoder.transition(surface, kSource);
    encoder.record(&DeviceTable::CmdCopyImageToBuffer, surface.image->handle(), kSource,
                   span_.buffer, 1, &region);
    return;
  }
  constexpr VkImageLayout kSampled = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
  const VkExtent3D extent = extent_of(size_);
  encoder.transition(surface, kSampled);
  encoder.bind_descriptors(*reader->layout, span_,
                           {{0, surface.view(one_aspect(format)), kSampled}});
  static const Invocation no_constants;
  encoder.dispatch(
      reader, no_constants,
      {(extent.width + 7) / 8, (extent.height + 7) / 8, static_cast<uint32_t>(samples_)});
}

Image Download::image() const {
  Image result(format_, size_, samples_);
  if (samples_ == 1) {
    std::memcpy(result.bytes.data(), span_.data, result.bytes.size());
    // The top byte of 24-bit depth is undefined.
    if (info(format_).channels[0].bits == 24) {
      for (size_t at = 3; at < result.bytes.size(); at += 4) result.bytes[at] = 0;
    }
    return result;
  }
  for (size_t texel = 0; texel < result.texel_count(); ++texel) {
    Codes words{};
    std::memcpy(words.data(), span_.data + texel * sizeof words, sizeof words);
    Vec4 values{};
    for (int c = 0; c < 4; ++c) {
      values[c] = info(format_).is_integer() ? words[c] : double{std::bit_cast<float>(words[c])};
    }
    result.set_values(texel, values);
  }
  return result;
}

}  // namespace tileproof::gpu
