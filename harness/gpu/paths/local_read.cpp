// Dynamic rendering local read: one instance, with by-region barriers in place of subpasses.
#include <algorithm>

#include "gpu/paths/dynamic_rendering.h"
#include "gpu/recorder.h"

namespace tileproof::gpu {
namespace {

bool is_identity(const std::vector<int>& attachments) {
  for (int i = 0; i < std::ssize(attachments); ++i) {
    if (attachments[i] != kUnused && attachments[i] != i) return false;
  }
  return true;
}

// For each colour attachment, its position in a list.
std::vector<uint32_t> positions_in(const std::vector<int>& list, int color_count) {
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

// The default maps serve most passes. Once one step needs its own, every step sets them.
LocalReadMaps maps_for(const Scope& scope, const Step& step) {
  const auto any_step = [&](auto needs_map) {
    return std::ranges::any_of(scope.pass->steps, needs_map);
  };
  const int colors = scope.plan->color_count();
  LocalReadMaps maps;
  if (any_step([](const Step& s) { return s.gaps_in_location_map || !is_identity(s.outputs); })) {
    maps.locations = positions_in(step.outputs, colors);
    if (!step.gaps_in_location_map) close_gaps(maps.locations);
  }
  if (any_step([](const Step& s) { return s.reads_depth || !is_identity(s.inputs); })) {
    maps.input_indices = positions_in(step.inputs, colors);
    if (step.reads_depth) maps.depth_index = count_of(step.inputs);
  }
  return maps;
}

struct LocalRead : DynamicRendering {
  Read read() const override { return Read::input; }

  std::string missing_from(const Capabilities& device) const override {
    return device.local_read.dynamicRenderingLocalRead ? DynamicRendering::missing_from(device)
                                                       : "VK_KHR_dynamic_rendering_local_read";
  }

  std::string missing_for(const Capabilities& device, const Plan& plan) const override {
    for (const Step* step : plan.steps()) {
      if (step->reads_depth && !device.local_read_depth) {
        return "dynamicRenderingLocalReadDepthStencilAttachments";
      }
      if (!step->inputs.empty() && plan.samples > 1 && !device.local_read_multisampled) {
        return "dynamicRenderingLocalReadMultisampledAttachments";
      }
    }
    return "";
  }

  VkImageLayout attached_layout(const Scope& scope, int attachment) const override {
    return scope.reads(attachment) ? VK_IMAGE_LAYOUT_RENDERING_LOCAL_READ
                                   : DynamicRendering::attached_layout(scope, attachment);
  }

  VkImageLayout input_layout(const Scope& scope, const Step& /*step*/,
                             int attachment) const override {
    return attached_layout(scope, attachment);
  }

  void describe_target(PassCache& passes, const Scope& scope, size_t subpass, const Draw& draw,
                       PipelineKey& key) const override {
    DynamicRendering::describe_target(passes, scope, subpass, draw, key);
    key.maps = maps_for(scope, *scope.subpasses[subpass].step);
    // An attachment with no location is out of reach, and needs no mask to keep it safe.
    for (size_t i = 0; i < key.maps.locations.size(); ++i) {
      if (key.maps.locations[i] == VK_ATTACHMENT_UNUSED) key.targets[i] = {};
    }
  }

  void begin_subpass(Recorder& recorder, const Scope& scope, size_t subpass) const override {
    if (subpass > 0) recorder.by_region_barrier();
    const LocalReadMaps maps = maps_for(scope, *scope.subpasses[subpass].step);
    const auto locations = maps.location_info();
    const auto inputs = maps.input_info();
    if (!maps.locations.empty()) recorder.device.set_locations(recorder.commands, &locations);
    if (!maps.input_indices.empty()) recorder.device.set_input_indices(recorder.commands, &inputs);
  }

  void order_feedback(Recorder& recorder) const override { recorder.by_region_barrier(); }
};

}  // namespace

const RenderPath& local_read_path() {
  static const LocalRead path;
  return path;
}

}  // namespace tileproof::gpu
