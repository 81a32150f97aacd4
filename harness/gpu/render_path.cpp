#include "gpu/render_path.h"

#include <algorithm>

namespace tileproof::gpu {

uint32_t RenderPath::color_index(const Step& step, int attachment) const {
  return std::ranges::find(step.outputs, attachment) - step.outputs.begin();
}

const RenderPath& render_path(Path path) {
  static constexpr std::array kPaths{sampled_path,    subpass_path,      dynamic_path,
                                     local_read_path, raster_order_path, tile_image_path};
  return kPaths[static_cast<size_t>(path)]();
}

VkAttachmentLoadOp vulkan_op(Load load) {
  static constexpr std::array kOps{VK_ATTACHMENT_LOAD_OP_LOAD, VK_ATTACHMENT_LOAD_OP_CLEAR,
                                   VK_ATTACHMENT_LOAD_OP_DONT_CARE, VK_ATTACHMENT_LOAD_OP_NONE};
  return kOps[static_cast<size_t>(load)];
}

VkAttachmentStoreOp vulkan_op(Store store) {
  static constexpr std::array kOps{VK_ATTACHMENT_STORE_OP_STORE, VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                   VK_ATTACHMENT_STORE_OP_NONE};
  return kOps[static_cast<size_t>(store)];
}

VkResolveModeFlagBits resolve_mode(const Attachment& attachment) {
  static constexpr std::array kModes{VK_RESOLVE_MODE_AVERAGE_BIT, VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
                                     VK_RESOLVE_MODE_MIN_BIT, VK_RESOLVE_MODE_MAX_BIT};
  return kModes[static_cast<size_t>(attachment.resolve_mode())];
}

VkClearValue clear_value(Format format, const Vec4& value) {
  VkClearValue result{};
  if (format == Format::S8_UINT) {
    result.depthStencil.stencil = static_cast<uint32_t>(value[0]);
  } else if (is_depth(format)) {
    result.depthStencil.depth = static_cast<float>(value[0]);
  } else if (info(format).is_integer()) {
    for (int c = 0; c < 4; ++c) result.color.uint32[c] = static_cast<uint32_t>(value[c]);
  } else {
    for (int c = 0; c < 4; ++c) result.color.float32[c] = static_cast<float>(value[c]);
  }
  return result;
}

Format device_format(const Attachment& attachment) {
  return attachment.widened ? Format::R32G32B32A32_SFLOAT : attachment.format;
}

VkRect2D vulkan_rect(Rect rect) {
  return {{rect.x, rect.y},
          {static_cast<uint32_t>(rect.width), static_cast<uint32_t>(rect.height)}};
}

std::vector<Scope> scopes_on(Path path, const Plan& plan) {
  std::vector<Scope> scopes;
  for (const Pass& pass : plan.passes) {
    std::ranges::move(render_path(path).scopes(plan, pass), std::back_inserter(scopes));
  }
  return scopes;
}

bool reads_textures(Path path) { return render_path(path).read() == Read::texture; }

}  // namespace tileproof::gpu
