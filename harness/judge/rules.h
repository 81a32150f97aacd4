#pragma once

#include <string_view>

// What a finding cites: X(id, text). IDs are for good. The names in brackets are anchors in the
// Vulkan specification.
// clang-format off
#define TILEPROOF_RULES(X) \
  X(untouched, \
    "Masked channels, rejected or discarded fragments, loaded texels and texels outside the " \
    "render area stay as they were [framebuffer-color-write-mask, fragops-scissor, " \
    "renderpass-load-operations].") \
  X(clear, \
    "A clear sets every sample of its area, in order with the draws around it. A later draw " \
    "changes only the samples that it covers within its scissor, and only as its tests and masks " \
    "allow [renderpass-load-operations, clears-inside, fragops].") \
  X(output, \
    "A covered sample that passes its tests stores the shader's output, computed within the " \
    "precision tables and rounded to a neighbouring code [interfaces-fragmentoutput, " \
    "spirvenv-op-prec, fundamentals-fpfixedconv].") \
  X(shader, \
    "A shader does what its SPIR-V says: exactly with integers, booleans and control flow, and " \
    "with floats within the precision tables [spirvenv-op-prec, " \
    "spirvenv-evaluation-expressions, shaders-derivative-operations].") \
  X(blend, \
    "Blending follows its equation, at least as precisely as the attachment " \
    "[framebuffer-blending].") \
  X(fetch, \
    "A read of an attachment sees every write ordered before it, in the attachment's format, " \
    "and what is computed from it stays within the precision tables " \
    "[synchronization-framebuffer-regions, renderpass-precision, spirvenv-op-prec].") \
  X(depth_stencil, \
    "Depth and stencil change only as the pipeline's state and the load operations say " \
    "[fragops-depth, fragops-stencil, renderpass-load-operations].") \
  X(resolve, \
    "A resolve writes every pixel of the render area from that pixel's samples, in the mode " \
    "asked for [renderpass-resolve-operations, copies-resolve].") \
  X(copy, \
    "A copy keeps every bit, and a filter reads the texels that its coordinates name " \
    "[copies-images, textures-texel-filtering].") \
  X(query, \
    "An occlusion query counts the samples that pass all tests, or tells none from some if it " \
    "is not precise [queries-occlusion, fragops-samplecount].") \
  X(invariance, "The same pipelines on the same data give the same fragments [invariance].") \
  X(merge_feedback, \
    "Merge feedback describes the render pass that was made, and disallowMerging is obeyed " \
    "[VkRenderPassCreationControlEXT, VkRenderPassSubpassFeedbackInfoEXT].") \
  /* The G-buffer's own needs, which legal Vulkan can break. */ \
  X(packed_bits, \
    "Packed bits must come back exactly. Vulkan lets k/255 be stored as a neighbouring code " \
    "[fundamentals-fpfixedconv]; a UINT attachment is exact.") \
  X(one_picture, "An engine needs the same picture from the same frame, however it is rendered.") \
  X(average, \
    "An engine expects a colour resolve to average the samples; vkCmdResolveImage and " \
    "render-to-single-sampled do not promise it [copies-resolve, " \
    "multisampled-render-to-single-sampled].") \
  X(our_bound, \
    "An engine needs more precision than Vulkan promises of a resolve, a linear filter, an sRGB " \
    "conversion, a format that a pass may hold in another, or some functions of a shader. The " \
    "bound is tileproof's own [VkResolveModeFlagBits, textures-texel-filtering, " \
    "renderpass-precision, spirvenv-op-prec].") \
  X(even_clear, \
    "A clear must give one code everywhere, or packed values differ from pixel to pixel; Vulkan " \
    "lets each pixel round either way [fundamentals-fpfixedconv].") \
  X(engine_functions, \
    "The engine's pack and unpack functions must agree with the declared layout, and bring a " \
    "custom field back within its stated error.") \
  /* These only ever warn. */ \
  X(nearest_code, \
    "Normals are most precise when rounded to the nearest code; Vulkan allows either neighbour " \
    "[fundamentals-fpfixedconv].") \
  X(linear_average, \
    "Edges are darker unless an sRGB resolve averages linear values, which Vulkan only " \
    "recommends [VkResolveModeFlagBits, copies-resolve].") \
  X(half_range, \
    "A smooth highlight needs more range than half precision promises [spirvenv-op-prec].") \
  X(merging, "A G-buffer stays on chip only if its subpasses merge, which no driver has to do.") \
  /* Failures in which no value was judged. */ \
  X(renders, "A valid frame must render, with no error, crash or hang.") \
  X(valid_use, "The suite and every layer above the driver must use Vulkan validly.") \
  X(resources, "The machine must give a run the memory and the time that it needs.")
// clang-format on

namespace tileproof {

enum class Rule {
#define TILEPROOF_RULE(id, words) id,
  TILEPROOF_RULES(TILEPROOF_RULE)
#undef TILEPROOF_RULE
};

struct RuleWords {
  std::string_view id;
  std::string_view text;
};

inline constexpr RuleWords kRules[]{
#define TILEPROOF_RULE(id, words) {#id, words},
    TILEPROOF_RULES(TILEPROOF_RULE)
#undef TILEPROOF_RULE
};

constexpr std::string_view id_of(Rule rule) { return kRules[static_cast<size_t>(rule)].id; }

// Empty for an ID that is no rule's.
constexpr std::string_view text_of_rule(std::string_view id) {
  for (const RuleWords& rule : kRules) {
    if (rule.id == id) return rule.text;
  }
  return {};
}

}  // namespace tileproof
