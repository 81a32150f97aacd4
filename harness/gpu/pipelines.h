#pragma once

#include "base/memo.h"
#include "gpu/bindings.h"
#include "gpu/draw_state.h"
#include "gpu/vertex_layout.h"

namespace tileproof::gpu {

// Where each colour attachment goes under local read. An empty list leaves the default.
struct LocalReadMaps {
  std::vector<uint32_t> locations;
  std::vector<uint32_t> input_indices;
  uint32_t depth_index = VK_ATTACHMENT_UNUSED;

  VkRenderingAttachmentLocationInfo location_info() const;
  VkRenderingInputAttachmentIndexInfo input_info() const;
  bool operator==(const LocalReadMaps&) const = default;
};

// What a pipeline or a secondary command buffer must know of the subpass that it is for.
struct Destination {
  int samples = 1;
  uint32_t view_mask = 0;
  bool raster_order = false;
  VkRenderPass render_pass = VK_NULL_HANDLE;
  uint32_t subpass = 0;
  // The rest is for dynamic rendering.
  std::vector<VkFormat> color_formats;
  VkFormat depth_format = VK_FORMAT_UNDEFINED;
  VkFormat stencil_format = VK_FORMAT_UNDEFINED;
  LocalReadMaps maps;

  bool operator==(const Destination&) const = default;
};

struct PipelineKey {
  Program program;
  std::optional<Program> vertex_program;  // None for a compute pipeline.
  Read read = Read::texture;              // Which of the program's modules.
  Bindings bindings;
  bool is_from_saved_cache = false;
  bool takes_dispatch_base = false;
  std::vector<uint32_t> input_slots;  // By input attachment index.
  Destination destination;
  VertexLayout vertices;
  way::State level{};
  DrawState state;

  // With nothing of the ways.
  static PipelineKey of_compute(const Program& program);
  bool operator==(const PipelineKey&) const = default;
};

struct CompiledPipeline {
  Handle<VkPipeline> handle;
  const PipelineLayout* layout;
};

using Pipeline = std::shared_ptr<const CompiledPipeline>;

class Pipelines {
 public:
  explicit Pipelines(const Device& device);

  // Those that are from a saved cache have been in one together, as an engine's have.
  std::vector<Pipeline> get(const std::vector<PipelineKey>& keys);
  void forget() { pipelines_.clear(); }

 private:
  CompiledPipeline compile(const PipelineKey& key, VkPipelineCache cache);
  Handle<VkPipelineCache> saved_cache_of(const std::vector<PipelineKey>& keys);

  const Device& device_;
  PipelineLayouts layouts_;
  Memo<PipelineKey, CompiledPipeline> pipelines_;
};

}  // namespace tileproof::gpu
