#include "gpu/support.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "base/visit.h"
#include "gpu/image_use.h"
#include "gpu/input_indices.h"
#include "gpu/pipelines.h"
#include "gpu/shader_support.h"
#include "gpu/translate.h"
#include "plan/facets.h"
#include "plan/link.h"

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

// A size that the device lacks would be rounded to one that it has.
void need_size(int size, const float (&range)[2], float granularity, const char* name) {
  need_limit(size, static_cast<uint32_t>(range[1]), name);
  const double steps = granularity > 0 ? (size - double{range[0]}) / granularity : 0;
  need_feature(std::abs(steps - std::round(steps)) * granularity <= kSubpixel / 4,
               text("{}: {}", name, size).c_str());
}

void require_ways(const Capabilities& device, const Ways& ways) {
  const VkPhysicalDeviceFeatures& core = device.features.features;
  need_extension(!ways.is_counted() || device.indirect_counts, "VK_KHR_draw_indirect_count");
  need_feature(!ways.is_counted() || core.multiDrawIndirect, "multiDrawIndirect");
  need_feature(!ways.is_indirect() || ways.vertices != way::Vertices::instanced ||
                   core.drawIndirectFirstInstance,
               "drawIndirectFirstInstance");
  if (sets_extended_state(ways.state) && !device.is_at_least(VK_API_VERSION_1_3)) {
    need_extension(device.extended_state1.extendedDynamicState, "VK_EXT_extended_dynamic_state");
    need_extension(device.extended_state2.extendedDynamicState2, "VK_EXT_extended_dynamic_state2");
  }
  if (ways.state == way::State::extended_state3) {
    const VkPhysicalDeviceExtendedDynamicState3FeaturesEXT& third = device.extended_state3;
    need_extension(third.extendedDynamicState3DepthClampEnable &&
                       third.extendedDynamicState3SampleMask &&
                       third.extendedDynamicState3AlphaToCoverageEnable &&
                       third.extendedDynamicState3ColorBlendEnable &&
                       third.extendedDynamicState3ColorBlendEquation &&
                       third.extendedDynamicState3ColorWriteMask,
                   "VK_EXT_extended_dynamic_state3");
    need_extension(device.vertex_input.vertexInputDynamicState,
                   "VK_EXT_vertex_input_dynamic_state");
  }
  need_extension(ways.constants < way::Constants::push_descriptor || device.push_descriptors,
                 "VK_KHR_push_descriptor");
  need_extension(
      (!ways.has_sync2() && ways.layouts != way::Layouts::generic) || device.sync2.synchronization2,
      "VK_KHR_synchronization2");
  need_extension(
      ways.layouts != way::Layouts::generic || device.separate_layouts.separateDepthStencilLayouts,
      "VK_KHR_separate_depth_stencil_layouts");
  need_extension(!ways.has_commands2() || device.render_pass2, "VK_KHR_create_renderpass2");
  need_extension(!ways.has_commands2() || device.copy_commands2, "VK_KHR_copy_commands2");
  if (ways.commands == way::Commands::maintenance6) {
    need_extension(device.maintenance5.maintenance5, "VK_KHR_maintenance5");
    need_extension(device.maintenance6.maintenance6, "VK_KHR_maintenance6");
  }
  need_extension(
      ways.framebuffers == way::Framebuffers::with_views || device.imageless.imagelessFramebuffer,
      "VK_KHR_imageless_framebuffer");
}

class Support {
 public:
  Support(const Capabilities& device, const Plan& plan, Path path, const Ways& ways)
      : device_(device),
        limits_(device.limits()),
        plan_(plan),
        path_(path),
        way_(render_path(path)),
        ways_(ways) {}

  void require_all() const {
    refuse_if(way_.missing_from(device_));
    require_ways(device_, ways_);
    for (const Query& query : plan_.queries)
      need_feature(!query.is_precise || device_.features.features.occlusionQueryPrecise,
                   "occlusionQueryPrecise");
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
            if (blit.by_dispatch)
              return require_use(blit.to, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT, "storage images");
            require_use(blit.from, VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT,
                        "blits");
            if (blit.filter == Filter::linear)
              require_use(blit.from, VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT,
                          "linear filters");
          },
          [](const Resolve&) {},
          [&](const Dispatch& dispatch) {
            require_invocation(dispatch);
            if (dispatch.target != kUnused)
              require_use(dispatch.target, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT, "storage images");
          });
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
    const ImageUse use = use_of(plan_, index, way_.read(), ways_);
    const bool is_colour = is_color(image.format);
    require_use(image.format,
                is_colour ? VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT
                          : VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT,
                "attachments");
    if (use.has(VK_IMAGE_USAGE_SAMPLED_BIT)) {
      require_use(image.format, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, "textures");
    }
    const VkImageFormatProperties most = device_.image_limits(use.format, use.usage, use.flags);
    VkSampleCountFlags counts = most.sampleCounts;
    if (is_colour) counts &= limits_.framebufferColorSampleCounts;
    if (is_depth(image.format)) counts &= limits_.framebufferDepthSampleCounts;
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
    if (pass.on_chip_samples && ways_.has_secondaries() && !way_.secondaries_see_samples_on_chip())
      refuse_on_path("secondary command buffers in a pass that multisamples on chip");
    need_feature(pass.view_mask == 0 || device_.multiview.multiview, "multiview");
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
            if (step.reads_own_target(command) && !orders_fragments(way_.path()) &&
                overlaps_itself(*draw.mesh, draw.viewport_in(plan_.size_of(pass)))) {
              refuse_on_path("order between the triangles of a draw that reads its own target");
            }
          },
          [](const ClearRect&) {});
    }
  }

  void require(const Pass& pass, const Step& step, const Draw& draw) const {
    require_invocation(draw);
    require_rasterization(draw);
    refuse_if(missing_for(device_, draw.vertex_program, way_.read()));
    const Interface& interface = draw.program.interface();
    if (pass.view_mask && way_.read() == Read::texture && interface.reads_attachments() &&
        !interface.textures.empty() && interface.sampling != Sampling::shadow) {
      refuse_on_path("multiview for a program that reads both attachments and textures");
    }
    const size_t outputs = step.outputs.size() - std::ranges::count(step.outputs, kUnused);
    need_limit(outputs + (draw.buffer != kUnused), limits_.maxFragmentCombinedOutputResources,
               "maxFragmentCombinedOutputResources");
    if (plan_.samples_of(pass, step) > 1 && reads_own_sample(draw.program)) {
      need_feature(device_.features.features.sampleRateShading, "sampleRateShading");
    }
    for (size_t location = 0; location < step.outputs.size(); ++location) {
      if (step.outputs[location] == kUnused || draw.target(location).op == BlendOp::off) continue;
      require_use(step.outputs[location], VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT, "blending");
    }
  }

  void require_rasterization(const Draw& draw) const {
    const VkPhysicalDeviceFeatures& core = device_.features.features;
    need_feature(!draw.depth.clamp || core.depthClamp, "depthClamp");
    need_feature(draw.depth.bias_clamp == 0 || core.depthBiasClamp, "depthBiasClamp");
    need_feature(!draw.depth.bounds || core.depthBounds, "depthBounds");
    if (draw.line_width > 1) {
      need_feature(core.wideLines, "wideLines");
      need_size(draw.line_width, limits_.lineWidthRange, limits_.lineWidthGranularity,
                "lineWidthRange");
    }
    if (draw.mesh->topology != Topology::points) return;
    for (const Vertex& point : draw.mesh->vertices) {
      if (point.normal[0] == 1) continue;
      need_feature(core.largePoints, "largePoints");
      need_size(static_cast<int>(point.normal[0]), limits_.pointSizeRange,
                limits_.pointSizeGranularity, "pointSizeRange");
    }
  }

  void require_invocation(const Invocation& invocation) const {
    refuse_if(missing_for(device_, invocation.program, way_.read()));
    for (const Texture& each : invocation.textures) {
      if (is_color(plan_.format_of(each.view)))
        require_use(each.view, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, "textures");
      // Any format of depth can be filtered where it is compared with.
      if ((each.filter == Filter::linear || each.between_levels == Filter::linear) &&
          !each.compare) {
        require_use(each.view, VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT, "linear filters");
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
  const Ways& ways_;
};

}  // namespace

void require_support(const Capabilities& device, const Plan& plan, Path path,
                     const Recording& recording) {
  Support(device, plan, path, recording.ways).require_all();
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
