#include "gpu/support.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "gpu/targets.h"

namespace tileproof::gpu {
namespace {

void need(bool present, std::string_view what) {
  if (!present) throw Unsupported(text("the device lacks {}", what));
}

void need_limit(size_t wanted, uint32_t limit, std::string_view name) {
  if (wanted > limit) throw Unsupported(text("{} is {}, and {} are needed", name, limit, wanted));
}

void need_feature(const Capabilities& device, Format format, VkFormatFeatureFlags feature,
                  std::string_view use) {
  if ((device.format_features(format) & feature) == feature) return;
  throw Unsupported(text("the device cannot use {} {}", info(format).name, use));
}

void require_image(const Capabilities& device, const ImageSpec& spec, int samples) {
  const bool color = is_color(spec.format);
  need_feature(device, spec.format,
               color ? VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT
                     : VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT,
               "as an attachment");
  if (spec.usage & VK_IMAGE_USAGE_SAMPLED_BIT) {
    need_feature(device, spec.format, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, "as a texture");
  }
  const VkPhysicalDeviceLimits& limits = device.limits();
  VkSampleCountFlags counts = device.sample_counts(spec.format, spec.usage, 0);
  counts &= color ? limits.framebufferColorSampleCounts : limits.framebufferDepthSampleCounts;
  if (has_stencil(spec.format)) counts &= limits.framebufferStencilSampleCounts;
  if (!(counts & samples)) {
    throw Unsupported(text("the device has no {}x {} attachment", samples, info(spec.format).name));
  }
}

void require_draw(const Capabilities& device, const Plan& plan, const Step& step,
                  const Draw& draw) {
  need(draw.precision != Precision::float16 || device.float16.shaderFloat16, "shaderFloat16");
  need_limit(std::ranges::count_if(step.outputs, [](int each) { return each != kUnused; }) +
                 reads_materials(draw.program),
             device.limits().maxFragmentCombinedOutputResources,
             "maxFragmentCombinedOutputResources");
  if (plan.samples > 1 && reads_inputs(draw.program)) {
    need(device.features.features.sampleRateShading, "sampleRateShading");
  }
  for (size_t location = 0; location < step.outputs.size(); ++location) {
    if (step.outputs[location] == kUnused || draw.target(location).op == BlendOp::off) continue;
    need_feature(device, device_format(plan.attachments[step.outputs[location]]),
                 VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT, "with blending");
  }
}

void require_step(const Capabilities& device, Read read, const Plan& plan, const Step& step) {
  const VkPhysicalDeviceLimits& limits = device.limits();
  need_limit(step.outputs.size(), limits.maxFragmentOutputAttachments,
             "maxFragmentOutputAttachments");
  if (read == Read::input) {
    const size_t inputs = step.inputs.size() + step.reads_depth;
    need_limit(inputs, limits.maxPerStageDescriptorInputAttachments,
               "maxPerStageDescriptorInputAttachments");
    need_limit(inputs, limits.maxDescriptorSetInputAttachments, "maxDescriptorSetInputAttachments");
  }
  for (const Command& command : step.commands) {
    if (const auto* draw = std::get_if<Draw>(&command)) require_draw(device, plan, step, *draw);
  }
}

void require_post(const Capabilities& device, Format format, PostKind kind) {
  if (Post{kind}.is_blit()) {
    need_feature(device, format, VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT,
                 "in a blit");
  }
  if (kind == PostKind::sample_linear) {
    need_feature(device, format, VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT,
                 "with a linear filter");
  }
}

}  // namespace

void require_support(const Capabilities& device, const RenderPath& path, const Plan& plan) {
  for (const std::string& missing : {path.missing_from(device), path.missing_for(device, plan)}) {
    need(missing.empty(), missing);
  }
  need_limit(plan.color_count(), device.limits().maxColorAttachments, "maxColorAttachments");
  need(plan.samples == 1 || device.limits().standardSampleLocations, "standardSampleLocations");
  need(!plan.render_to_single_sampled || device.single_sampled.multisampledRenderToSingleSampled,
       "VK_EXT_multisampled_render_to_single_sampled");
  for (int i = 0; i < plan.attachment_count(); ++i) {
    require_image(device, attachment_spec(plan, i, path.read()), plan.samples);
    if (i == plan.depth() && plan.attachments[i].resolve != Resolve::none) {
      need(device.depth_resolve.supportedDepthResolveModes, "VK_KHR_depth_stencil_resolve");
      need(device.depth_resolve.supportedDepthResolveModes & resolve_mode(plan.attachments[i]),
           "this depth resolve mode");
    }
  }
  for (const Pass& pass : plan.passes) {
    for (const Ops& ops : pass.ops) {
      need((ops.load != Load::none && ops.store != Store::none) || device.load_store_none,
           "VK_KHR_load_store_op_none");
    }
    if (pass.disallow_merging || std::ranges::any_of(pass.steps, &Step::disallow_merging)) {
      need(device.merge_feedback.subpassMergeFeedback, "VK_EXT_subpass_merge_feedback");
    }
    for (const Step& step : pass.steps) require_step(device, path.read(), plan, step);
  }
  for (const Post& post : plan.posts) {
    require_post(device, plan.attachments[post.attachment].format, post.kind);
  }
}

void require_blend_support(const Capabilities& device, const std::vector<Target>& targets) {
  need(device.features.features.independentBlend ||
           std::ranges::all_of(targets, [&](const Target& each) { return each == targets[0]; }),
       "independentBlend");
}

}  // namespace tileproof::gpu
