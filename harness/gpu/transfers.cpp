#include "gpu/transfers.h"

#include <bit>

#include "gpu/shader_names.h"
#include "plan/levels.h"

namespace tileproof::gpu {
namespace {

constexpr VkImageLayout kSource = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
constexpr VkImageLayout kDestination = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;

VkImageSubresourceLayers layer_of(VkImageAspectFlags aspects) { return {aspects, 0, 0, 1}; }

VkExtent3D extent_of(Size size) {
  return {static_cast<uint32_t>(size.width), static_cast<uint32_t>(size.height), 1};
}

VkImageAspectFlags one_aspect(Format format) {
  return is_depth(format) ? VkImageAspectFlags{VK_IMAGE_ASPECT_DEPTH_BIT} : aspects_of(format);
}

// VkImageCopy and VkImageResolve have the same members.
template <class Region>
Region prepare_transfer(Recorder& recorder, DeviceImage& from, DeviceImage& to) {
  recorder.transition(from, kSource);
  recorder.transition(to, kDestination);
  const VkImageSubresourceLayers layer = layer_of(aspects_of(from.spec.format));
  return {layer, {}, layer, {}, extent_of(from.spec.size)};
}

}  // namespace

void upload(Recorder& recorder, DeviceImage& image, const Image& texels) {
  const HostSpan span =
      recorder.resources.uploads.copy_of(texels.bytes.data(), texels.bytes.size());
  const VkBufferImageCopy region{.bufferOffset = span.offset,
                                 .imageSubresource = layer_of(VK_IMAGE_ASPECT_COLOR_BIT),
                                 .imageExtent = extent_of(texels.size)};
  recorder.transition(image, kDestination);
  vkCmdCopyBufferToImage(recorder.commands, span.buffer, image.image(), kDestination, 1, &region);
}

void fill_with_poison_value(Recorder& recorder, DeviceImage& image, Format meant_format) {
  const VkImageSubresourceRange range{aspects_of(image.spec.format), 0, 1, 0, 1};
  VkClearValue value = clear_value(meant_format, poison_value(meant_format));
  recorder.transition(image, kDestination);
  if (is_color(meant_format)) {
    vkCmdClearColorImage(recorder.commands, image.image(), kDestination, &value.color, 1, &range);
    return;
  }
  value.depthStencil.stencil = static_cast<uint32_t>(poison_value(Format::S8_UINT)[0]);
  vkCmdClearDepthStencilImage(recorder.commands, image.image(), kDestination, &value.depthStencil,
                              1, &range);
}

void copy_image(Recorder& recorder, DeviceImage& from, DeviceImage& to) {
  const auto region = prepare_transfer<VkImageCopy>(recorder, from, to);
  vkCmdCopyImage(recorder.commands, from.image(), kSource, to.image(), kDestination, 1, &region);
}

void resolve_image(Recorder& recorder, DeviceImage& from, DeviceImage& to) {
  const auto region = prepare_transfer<VkImageResolve>(recorder, from, to);
  vkCmdResolveImage(recorder.commands, from.image(), kSource, to.image(), kDestination, 1, &region);
}

void blit_nearest(Recorder& recorder, DeviceImage& from, DeviceImage& to, bool mirrored) {
  const auto layer = prepare_transfer<VkImageCopy>(recorder, from, to).srcSubresource;
  VkImageBlit region{layer,
                     {{}, {from.spec.size.width, from.spec.size.height, 1}},
                     layer,
                     {{}, {to.spec.size.width, to.spec.size.height, 1}}};
  if (mirrored) {
    std::swap(region.srcOffsets[0].x, region.srcOffsets[1].x);
    std::swap(region.dstOffsets[0].y, region.dstOffsets[1].y);
  }
  vkCmdBlitImage(recorder.commands, from.image(), kSource, to.image(), kDestination, 1, &region,
                 VK_FILTER_NEAREST);
}

Download::Download(Recorder& recorder, DeviceImage& image, Format format)
    : format_(format),
      size_(image.spec.size),
      samples_(image.spec.samples),
      is_converted_(samples_ > 1 || (is_color(format) && format != image.spec.format)) {
  const size_t texel_bytes = is_converted_ ? sizeof(Codes) : info(format).bytes;
  span_ = recorder.resources.downloads.take(texel_bytes * size_.width * size_.height * samples_);
  if (samples_ == 1) {
    const VkBufferImageCopy region{.bufferOffset = span_.offset,
                                   .imageSubresource = layer_of(one_aspect(format)),
                                   .imageExtent = extent_of(size_)};
    recorder.transition(image, kSource);
    vkCmdCopyImageToBuffer(recorder.commands, image.image(), kSource, span_.buffer, 1, &region);
    return;
  }

  constexpr VkImageLayout kSampled = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
  const PipelineLayout& layout =
      recorder.pipelines.layout({.inputs = 1, .stage = VK_SHADER_STAGE_COMPUTE_BIT});
  const char* shader = info(format).is_integer() ? "read_samples.u" : "read_samples.f";
  reader_ = recorder.pipelines.get({.fragment = &common_shader(shader), .layout = &layout});
  recorder.transition(image, kSampled);
  vkCmdBindPipeline(recorder.commands, VK_PIPELINE_BIND_POINT_COMPUTE, *reader_);
  recorder.bind_descriptors(
      layout, span_, {{0, image.view(one_aspect(format)), kSampled, recorder.resources.nearest}});
  vkCmdDispatch(recorder.commands, (size_.width + 7) / 8, (size_.height + 7) / 8, samples_);
}

Image Download::image() const {
  Image result(format_, size_, samples_);
  if (!is_converted_) {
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
