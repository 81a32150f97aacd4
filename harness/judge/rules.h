#pragma once

#include <string_view>

// What a failure cites. The names in brackets are anchors in the Vulkan specification.
namespace tileproof::rules {

using Rule = std::string_view;

inline constexpr Rule kUntouched =
    "Masked channels, rejected or discarded fragments, loaded texels and texels outside the render "
    "area stay as they were [framebuffer-color-write-mask, fragops-scissor, "
    "renderpass-load-operations].";
inline constexpr Rule kClear =
    "A clear sets every sample of its area, in order with the draws around it "
    "[renderpass-load-operations, clears-inside].";
inline constexpr Rule kOutput =
    "A covered sample that passes its tests stores the shader's output, computed within the "
    "precision tables and rounded to a neighbouring code [interfaces-fragmentoutput, "
    "spirvenv-op-prec, fundamentals-fpfixedconv].";
inline constexpr Rule kBlend =
    "Blending follows its equation, at least as precisely as the attachment "
    "[framebuffer-blending].";
inline constexpr Rule kFetch =
    "A read of an attachment sees every write ordered before it, in the attachment's format, and "
    "what is computed from it stays within the precision tables "
    "[synchronization-framebuffer-regions, "
    "renderpass-precision, spirvenv-op-prec].";
inline constexpr Rule kDepthStencil =
    "Depth and stencil change only as the pipeline's state and the load operations say "
    "[fragops-depth, fragops-stencil, renderpass-load-operations].";
inline constexpr Rule kResolve =
    "A resolve writes every pixel of the render area from that pixel's samples, in the mode asked "
    "for [renderpass-resolve-operations, copies-resolve].";
inline constexpr Rule kCopy =
    "A copy keeps every bit, and a filter reads the texels that its coordinates name "
    "[copies-images, textures-texel-filtering].";
inline constexpr Rule kInvariance =
    "The same pipelines on the same data give the same fragments [invariance].";
inline constexpr Rule kMergeFeedback =
    "Merge feedback describes the render pass that was made, and disallowMerging is obeyed "
    "[VkRenderPassCreationControlEXT, VkRenderPassSubpassFeedbackInfoEXT].";

// The G-buffer's own needs, which legal Vulkan can break.
inline constexpr Rule kPackedBits =
    "Packed bits must come back exactly. Vulkan lets k/255 be stored as a neighbouring code "
    "[fundamentals-fpfixedconv]; a UINT attachment is exact.";
inline constexpr Rule kOnePicture =
    "An engine needs the same picture from the same frame, however it is rendered.";
inline constexpr Rule kAverage =
    "An engine expects a colour resolve to average the samples; vkCmdResolveImage and "
    "render-to-single-sampled do not promise it [copies-resolve, "
    "multisampled-render-to-single-sampled].";
inline constexpr Rule kEvenClear =
    "A clear must give one code everywhere, or packed values differ from pixel to pixel; Vulkan "
    "lets each pixel round either way [fundamentals-fpfixedconv].";
inline constexpr Rule kEngineFunctions =
    "The engine's pack and unpack functions must agree with the declared layout. If the layout "
    "passes without them on this device, the functions are wrong and not the driver.";

}  // namespace tileproof::rules
