// Dynamic rendering local read: one instance, with by-region barriers in place of subpasses.
#include <algorithm>

#include "gpu/encoder.h"
#include "gpu/input_indices.h"
#include "gpu/paths/dynamic_rendering.h"

namespace tileproof::gpu {
namespace {

// For each colour attachment, its position in a list.
std::vector<uint32_t> positions_in(const std::vector<int>& list, size_t color_count) {
  std::vector<uint32_t> positions(color_count, VK_ATTACHMENT_UNUSED);
  for (uint32_t position = 0; position < list.size(); ++position) {
    if (list[position] != kUnused) positions[list[position]] = position;
  }
  return positions;
}

// Gives the remaining locations to the attachments that have none, whose writes are masked anyway.
void close_gaps(std::vector<uint32_t>& locations) {
  uint32_t spare = 0;
  for (uint32_t& location : locations) {
    if (location != VK_ATTACHMENT_UNUSED) continue;
    while (std::ranges::count(locations, spare)) ++spare;
    location = spare;
  }
}

struct LocalRead : DynamicRendering {
  Path path() const override { return Path::local_read; }

  std::optional<Lack> missing_from(const Capabilities& device) const override {
    if (device.local_read.dynamicRenderingLocalRead) return DynamicRendering::missing_from(device);
    return Lack{LackKind::extension, "VK_KHR_dynamic_rendering_local_read"};
  }

  std::optional<Lack> missing_for(const Capabilities& device, const Plan& plan,
                                  const Pass& pass) const override {
    for (const Step& step : pass.steps) {
      if (step.reads_depth && !device.local_read_depth) {
        return Lack{LackKind::feature, "dynamicRenderingLocalReadDepthStencilAttachments"};
      }
      if (!step.inputs.empty() && plan.samples_of(pass, step) > 1 &&
          !device.local_read_multisampled) {
        return Lack{LackKind::feature, "dynamicRenderingLocalReadMultisampledAttachments"};
      }
      // A location can only be the index of some colour attachment.
      if (step.outputs.size() > plan.colours_of(pass).size()) {
        return Lack{LackKind::path, "local_read",
                    "more locations than the pass has colour attachments"};
      }
    }
    return {};
  }

  // The default maps serve most passes. Once one step needs its own, every step sets them.
  LocalReadMaps maps_for(const Scope& scope, const Step& step) const {
    const Plan& plan = *scope.plan;
    const Pass& pass = *scope.pass;
    const auto has_gaps = [&](const Step& each) {
      return scope.recording->leaves_gaps_in(each.name);
    };
    const auto moves_outputs = [&](const Step& each) {
      return has_gaps(each) || !are_in_place(plan, pass, each.outputs);
    };
    const auto moves_inputs = [&](const Step& each) {
      return each.reads_depth || !are_in_place(plan, pass, views_by_input_index(plan, pass, each));
    };
    const size_t colors = colors_of(scope).size();
    LocalReadMaps maps;
    if (std::ranges::any_of(pass.steps, moves_outputs)) {
      maps.locations = positions_in(places_of(plan, pass, step.outputs), colors);
      if (!has_gaps(step)) close_gaps(maps.locations);
    }
    if (std::ranges::any_of(pass.steps, moves_inputs)) {
      std::vector<int> inputs = views_by_input_index(plan, pass, step);
      if (step.reads_depth) {
        inputs.pop_back();
        maps.depth_index = count_of(inputs);
      }
      maps.input_indices = positions_in(places_of(plan, pass, inputs), colors);
    }
    return maps;
  }

  VkImageLayout attached_layout(const Scope& scope, int view) const override {
    return scope.reads(view)
               ? layout_in(scope.recording->ways, VK_IMAGE_LAYOUT_RENDERING_LOCAL_READ)
               : DynamicRendering::attached_layout(scope, view);
  }

  VkImageLayout input_layout(const Scope& scope, const Step& /*step*/, int view) const override {
    return attached_layout(scope, view);
  }

  Destination destination_of(PassCache& passes, const Scope& scope, size_t subpass) const override {
    Destination destination = DynamicRendering::destination_of(passes, scope, subpass);
    destination.maps = maps_for(scope, *scope.subpasses[subpass].step);
    return destination;
  }

  // An attachment with no location is out of reach, and needs no mask to keep it safe.
  std::vector<Target> targets_of(const Scope& scope, size_t subpass,
                                 const Draw& draw) const override {
    std::vector<Target> targets = DynamicRendering::targets_of(scope, subpass, draw);
    const LocalReadMaps maps = maps_for(scope, *scope.subpasses[subpass].step);
    for (size_t i = 0; i < maps.locations.size(); ++i) {
      if (maps.locations[i] == VK_ATTACHMENT_UNUSED) targets[i] = {};
    }
    return targets;
  }

  void order_after_last_step(Encoder& encoder, const Scope& scope, size_t subpass) const override {
    const int depth = scope.plan->depth_of(*scope.pass);
    if (subpass > 0)
      record_feedback_barrier(encoder, scope, depth != kUnused && scope.reads(depth));
  }

  void begin_subpass(Encoder& encoder, const Scope& scope, size_t subpass) const override {
    const LocalReadMaps maps = maps_for(scope, *scope.subpasses[subpass].step);
    const auto locations = maps.location_info();
    const auto inputs = maps.input_info();
    if (!maps.locations.empty())
      encoder.record(&DeviceTable::CmdSetRenderingAttachmentLocations, &locations);
    if (!maps.input_indices.empty())
      encoder.record(&DeviceTable::CmdSetRenderingInputAttachmentIndices, &inputs);
  }

  // It takes a shader's locations for attachment indices, whatever the location map says.
  bool misleads_sync_validation(const Scope& scope, const Step& step) const override {
    return !step.inputs.empty() && !are_in_place(*scope.plan, *scope.pass, step.outputs);
  }

  void order_feedback(Encoder& encoder, const Scope& scope) const override {
    record_feedback_barrier(encoder, scope, false);
  }
};

}  // namespace

const RenderPath& local_read_path() {
  static const LocalRead path;
  return path;
}

}  // namespace tileproof::gpu
