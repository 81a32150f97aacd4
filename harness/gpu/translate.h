#pragma once

#include "gpu/vulkan.h"
#include "plan/plan.h"

// A plan's words in Vulkan's.
namespace tileproof::gpu {

VkAttachmentLoadOp to_vulkan(Load load);
VkAttachmentStoreOp to_vulkan(Store store);
VkResolveModeFlagBits to_vulkan(ResolveMode mode);
VkCompareOp to_vulkan(Compare compare);
VkStencilOp to_vulkan(StencilOp op);
VkBlendFactor to_vulkan(Factor factor);
VkBlendOp to_vulkan(BlendOp op);
VkCullModeFlags to_vulkan(Cull cull);
VkFilter to_vulkan(Filter filter);
VkPrimitiveTopology to_vulkan(Topology topology);
VkViewport to_vulkan(const Viewport& viewport);
VkRect2D to_vulkan(Rect rect);
VkExtent3D extent_of(Size size);
VkClearValue clear_value(Format format, const Vec4& value);
// The one aspect of a plane's format, which for a depth-stencil format is depth.
VkImageAspectFlags one_aspect(Format format);
VkImageLayout attachment_layout(Format format);

}  // namespace tileproof::gpu
