#include "gpu/translate.h"

namespace tileproof::gpu {

VkAttachmentLoadOp to_vulkan(Load load) {
  switch (load) {
    case Load::load: return VK_ATTACHMENT_LOAD_OP_LOAD;
    case Load::clear: return VK_ATTACHMENT_LOAD_OP_CLEAR;
    case Load::dont_care: return VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    case Load::none: break;
  }
  return VK_ATTACHMENT_LOAD_OP_NONE;
}

VkAttachmentStoreOp to_vulkan(Store store) {
  switch (store) {
    case Store::store: return VK_ATTACHMENT_STORE_OP_STORE;
    case Store::dont_care: return VK_ATTACHMENT_STORE_OP_DONT_CARE;
    case Store::none: break;
  }
  return VK_ATTACHMENT_STORE_OP_NONE;
}

VkResolveModeFlagBits to_vulkan(ResolveMode mode) {
  switch (mode) {
    case ResolveMode::average: return VK_RESOLVE_MODE_AVERAGE_BIT;
    case ResolveMode::sample_zero: return VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
    case ResolveMode::min: return VK_RESOLVE_MODE_MIN_BIT;
    case ResolveMode::max: break;
  }
  return VK_RESOLVE_MODE_MAX_BIT;
}

VkCompareOp to_vulkan(Compare compare) {
  switch (compare) {
    case Compare::less: return VK_COMPARE_OP_LESS;
    case Compare::greater: return VK_COMPARE_OP_GREATER;
    case Compare::equal: return VK_COMPARE_OP_EQUAL;
    case Compare::not_equal: return VK_COMPARE_OP_NOT_EQUAL;
    case Compare::less_or_equal: return VK_COMPARE_OP_LESS_OR_EQUAL;
    case Compare::greater_or_equal: return VK_COMPARE_OP_GREATER_OR_EQUAL;
    case Compare::never: return VK_COMPARE_OP_NEVER;
    case Compare::always: break;
  }
  return VK_COMPARE_OP_ALWAYS;
}

VkStencilOp to_vulkan(StencilOp op) {
  switch (op) {
    case StencilOp::replace: return VK_STENCIL_OP_REPLACE;
    case StencilOp::increment: return VK_STENCIL_OP_INCREMENT_AND_WRAP;
    case StencilOp::decrement: return VK_STENCIL_OP_DECREMENT_AND_WRAP;
    case StencilOp::increment_and_clamp: return VK_STENCIL_OP_INCREMENT_AND_CLAMP;
    case StencilOp::decrement_and_clamp: return VK_STENCIL_OP_DECREMENT_AND_CLAMP;
    case StencilOp::zero: return VK_STENCIL_OP_ZERO;
    case StencilOp::invert: return VK_STENCIL_OP_INVERT;
    case StencilOp::keep: break;
  }
  return VK_STENCIL_OP_KEEP;
}

VkBlendFactor to_vulkan(Factor factor) {
  switch (factor) {
    case Factor::zero: return VK_BLEND_FACTOR_ZERO;
    case Factor::one: return VK_BLEND_FACTOR_ONE;
    case Factor::alpha: return VK_BLEND_FACTOR_SRC_ALPHA;
    case Factor::one_minus_alpha: return VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA;
    case Factor::colour: return VK_BLEND_FACTOR_SRC_COLOR;
    case Factor::one_minus_colour: return VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR;
    case Factor::stored_alpha: return VK_BLEND_FACTOR_DST_ALPHA;
    case Factor::one_minus_stored_alpha: return VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA;
    case Factor::stored_colour: return VK_BLEND_FACTOR_DST_COLOR;
    case Factor::one_minus_stored_colour: return VK_BLEND_FACTOR_ONE_MINUS_DST_COLOR;
    case Factor::constant: return VK_BLEND_FACTOR_CONSTANT_COLOR;
    case Factor::one_minus_constant: break;
  }
  return VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR;
}

VkBlendOp to_vulkan(BlendOp op) {
  switch (op) {
    case BlendOp::min: return VK_BLEND_OP_MIN;
    case BlendOp::max: return VK_BLEND_OP_MAX;
    case BlendOp::subtract: return VK_BLEND_OP_SUBTRACT;
    case BlendOp::reverse_subtract: return VK_BLEND_OP_REVERSE_SUBTRACT;
    case BlendOp::add:
    case BlendOp::off: break;
  }
  return VK_BLEND_OP_ADD;
}

VkCullModeFlags to_vulkan(Cull cull) {
  switch (cull) {
    case Cull::front: return VK_CULL_MODE_FRONT_BIT;
    case Cull::back: return VK_CULL_MODE_BACK_BIT;
    case Cull::both: return VK_CULL_MODE_FRONT_AND_BACK;
    case Cull::none: break;
  }
  return VK_CULL_MODE_NONE;
}

VkFilter to_vulkan(Filter filter) {
  return filter == Filter::linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
}

VkPrimitiveTopology to_vulkan(Topology topology) {
  switch (topology) {
    case Topology::triangle_strip: return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
    case Topology::triangle_fan: return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN;
    case Topology::lines: return VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
    case Topology::line_strip: return VK_PRIMITIVE_TOPOLOGY_LINE_STRIP;
    case Topology::points: return VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    case Topology::triangles: break;
  }
  return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
}

VkViewport to_vulkan(const Viewport& viewport) {
  const auto [x, y, width, height] = viewport.area;
  return {static_cast<float>(x),     static_cast<float>(viewport.flipped ? y + height : y),
          static_cast<float>(width), static_cast<float>(viewport.flipped ? -height : height),
          viewport.min_depth,        viewport.max_depth};
}

VkRect2D to_vulkan(Rect rect) {
  return {{rect.x, rect.y},
          {static_cast<uint32_t>(rect.width), static_cast<uint32_t>(rect.height)}};
}

VkExtent3D extent_of(Size size) {
  return {static_cast<uint32_t>(size.width), static_cast<uint32_t>(size.height), 1};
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

VkImageAspectFlags one_aspect(Format format) {
  return is_depth(format) ? VkImageAspectFlags{VK_IMAGE_ASPECT_DEPTH_BIT} : aspects_of(format);
}

VkImageLayout attachment_layout(Format format) {
  return is_color(format) ? VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL
                          : VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
}

}  // namespace tileproof::gpu
