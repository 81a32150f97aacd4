#include "gpu/support.h"

#include <algorithm>

#include "base/text.h"
#include "base/visit.h"
#include "gpu/images.h"
#include "gpu/input_indices.h"
#include "gpu/pipelines.h"
#include "gpu/translate.h"

namespace tileproof::gpu {
namespace {

void refuse_if(const std::optional<Lack>& lack) {
  if (lack) throw Unsupported(*lack);
}

void need_extension(bool is_present, const char* name) {
  refuse_if(unless(is_present, LackKind::extension, name));
}

void need_feature(bool is_present, const char* name) {
  refuse_if(unless(is_present, LackKind::feature, name));
}

void need_limit(size_t wanted, uint32_t limit, const char* name) {
  if (wanted > limit)
    throw Unsupported({LackKind::limit, name, "", static_cast<int64_t>(wanted), limit});
}

void need_format(bool is_usable, Format format, const std::string& use) {
  if (!is_usable) throw Unsupported({LackKind::format, std::string(info(format).name), use});
}

class Support {
 public:
  Support(const Capabilities& device, const Plan& plan, Path path)
      : device_(device),
        limits_(device.limits()),
        plan_(plan),
        path_(path),
        way_(render_path(path)) {}

  void require_all() const {
    refuse_if(way_.missing_from(device_));
    for (const Pass* pass : plan_.passes()) require_outline(*pass);
    for (int image = 0; image < std::ssize(plan_.images); ++image) {
      require_image(image, plan_.images[image].samples);
    }
    for (const Buffer& buffer : plan_.buffers) {
      need_limit(buffer.entries->size() * sizeof(Codes), limits_.maxStorageBufferRange,
                 "maxStorageBufferRange");
    }
    for (const Operation& operation : plan_.operations) {
      match(
          operation, [&](const Pass& pass) { require(pass); }, [](const Copy&) {},
          [&](const Blit& blit) {
            require_use(blit.from, VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT,
                        "blits");
          },
          [](const Resolve&) {}, [&](const Dispatch& dispatch) { require_invocation(dispatch); });
    }
  }

 private:
  void require_use(Format format, VkFormatFeatureFlags features, const char* use) const {
    need_format((device_.format_features(format) & features) == features, format, use);
  }

  void require_use(int view, VkFormatFeatureFlags features, const char* use) const {
    require_use(plan_.format_of(view), features, use);
  }

  void require_image(int index, int samples) const {
    const ImageSpec& image = plan_.images[index];
    const VkImageUsageFlags usage = use_of(plan_, index, way_.read()).usage;
    const bool is_colour = is_color(image.format);
    require_use(image.format,
                is_colour ? VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT
                          : VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT,
                "attachments");
    if (usage & VK_IMAGE_USAGE_SAMPLED_BIT) {
      require_use(image.format, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, "textures");
    }
    const VkImageFormatProperties most = device_.image_limits(image.format, usage);
    VkSampleCountFlags counts = most.sampleCounts;
    counts &=
        is_colour ? limits_.framebufferColorSampleCounts : limits_.framebufferDepthSampleCounts;
    if (has_stencil(image.format)) counts &= limits_.framebufferStencilSampleCounts;
    need_format(counts & samples, image.format, text("{}x attachments", samples));
    need_limit(image.size.width, most.maxExtent.width, "maxExtent.width");
    need_limit(image.size.height, most.maxExtent.height, "maxExtent.height");
    need_limit(image.levels, most.maxMipLevels, "maxMipLevels");
    need_limit(image.layers, most.maxArrayLayers, "maxArrayLayers");
  }

  // What says more of a lesser device than any one of the formats would.
  void require_outline(const Pass& pass) const {
    refuse_if(way_.missing_for(device_, plan_, pass));
    need_limit(plan_.colours_of(pass).size(), limits_.maxColorAttachments, "maxColorAttachments");
    need_limit(plan_.size_of(pass).width, limits_.maxFramebufferWidth, "maxFramebufferWidth");
    need_limit(plan_.size_of(pass).height, limits_.maxFramebufferHeight, "maxFramebufferHeight");
    need_extension(
        !pass.on_chip_samples || device_.single_sampled.multisampledRenderToSingleSampled,
        "VK_EXT_multisampled_render_to_single_sampled");
  }

  void require(const Pass& pass) const {
    for (const Attachment& each : pass.attachments) {
      need_extension(
          (each.load != Load::none && each.store != Store::none) || device_.load_store_none,
          "VK_KHR_load_store_op_none");
      if (pass.on_chip_samples) require_image(plan_.views[each.view].image, *pass.on_chip_samples);
    }
    for (const Step& step : pass.steps) require(pass, step);
  }

  void require(const Pass& pass, const Step& step) const {
    need_limit(step.outputs.size(), limits_.maxFragmentOutputAttachments,
               "maxFragmentOutputAttachments");
    need_limit(step.outputs.size(), limits_.maxColorAttachments, "maxColorAttachments");
    if (way_.read() == Read::input) {
      const size_t inputs = slots_by_input_index(pass, step).size();
      need_limit(inputs, limits_.maxPerStageDescriptorInputAttachments,
                 "maxPerStageDescriptorInputAttachments");
      need_limit(inputs, limits_.maxDescriptorSetInputAttachments,
                 "maxDescriptorSetInputAttachments");
    }
    for (const int view : step.inputs) {
      if (view == kUnused || !plan_.views[view].format) continue;
      if (way_.read() != Read::texture)
        refuse_on_path("inputs of another format than their image's");
      require_use(view, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, "textures");
    }
    for (const StepResolve& resolve : step.resolves) {
      if (is_color(plan_.format_of(resolve.from))) continue;
      const VkResolveModeFlags modes = device_.depth_resolve.supportedDepthResolveModes;
      need_extension(modes != 0, "VK_KHR_depth_stencil_resolve");
      need_feature(modes & to_vulkan(resolve.mode),
                   text("supportedDepthResolveModes: {}", name_of(resolve.mode)).c_str());
    }
    for (const Command& command : step.commands) {
      match(
          command,
          [&](const Draw& draw) {
            require(pass, step, draw);
            if (step.reads_own_target(command) && !way_.orders_fragments() &&
                draw.mesh->overlaps_itself(plan_.size_of(pass))) {
              refuse_on_path("order between the triangles of a draw that reads its own target");
            }
          },
          [](const ClearRect&) {});
    }
  }

  void require(const Pass& pass, const Step& step, const Draw& draw) const {
    require_invocation(draw);
    const size_t outputs = step.outputs.size() - std::ranges::count(step.outputs, kUnused);
    need_limit(outputs + (draw.buffer != kUnused), limits_.maxFragmentCombinedOutputResources,
               "maxFragmentCombinedOutputResources");
    if (plan_.samples_of(pass, step) > 1 && draw.program.interface().reads_attachments()) {
      need_feature(device_.features.features.sampleRateShading, "sampleRateShading");
    }
    for (size_t location = 0; location < step.outputs.size(); ++location) {
      if (step.outputs[location] == kUnused || draw.target(location).op == BlendOp::off) continue;
      require_use(step.outputs[location], VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT, "blending");
    }
  }

  void require_invocation(const Invocation& invocation) const {
    need_feature(invocation.program.meaning().precision != Precision::float16 ||
                     device_.float16.shaderFloat16,
                 "shaderFloat16");
    for (const auto [view, filter] : invocation.textures) {
      require_use(view, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, "textures");
      if (filter == Filter::linear) {
        require_use(view, VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT, "linear filters");
      }
    }
  }

  [[noreturn]] void refuse_on_path(const char* what) const {
    throw Unsupported({LackKind::path, std::string(name_of(path_)), what});
  }

  const Capabilities& device_;
  const VkPhysicalDeviceLimits& limits_;
  const Plan& plan_;
  Path path_;
  const RenderPath& way_;
};

}  // namespace

void require_support(const Capabilities& device, const Plan& plan, Path path,
                     const Recording& recording) {
  Support(device, plan, path).require_all();
  need_extension((!recording.disallow_merging && recording.unmerged_steps.empty()) ||
                     device.merge_feedback.subpassMergeFeedback,
                 "VK_EXT_subpass_merge_feedback");
}

void require_blend_support(const Capabilities& device, const std::vector<Target>& targets) {
  need_feature(
      device.features.features.independentBlend ||
          std::ranges::all_of(targets, [&](const Target& each) { return each == targets[0]; }),
      "independentBlend");
}

}  // namespace tileproof::gpu
