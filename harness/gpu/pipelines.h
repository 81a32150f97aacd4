#pragma once

#include <map>

#include "base/memo.h"
#include "gpu/device.h"
#include "plan/draw.h"

namespace tileproof::gpu {

// Binding 0 is a storage buffer. Image n, an input attachment or a texture, is at binding 1 + n.
struct Bindings {
  uint32_t input_attachments = 0;  // A bit for each image.
  uint32_t textures = 0;
  VkShaderStageFlags stage = VK_SHADER_STAGE_FRAGMENT_BIT;

  static Bindings of(const Interface& interface, Read read);
  VkDescriptorType type_of(uint32_t image) const;
  VkShaderStageFlags push_stages() const;
  auto operator<=>(const Bindings&) const = default;
};

struct PipelineLayout {
  Bindings bindings;
  Handle<VkDescriptorSetLayout> set;
  Handle<VkPipelineLayout> layout;
};

// Where each colour attachment goes under local read. An empty list leaves the default.
struct LocalReadMaps {
  std::vector<uint32_t> locations;
  std::vector<uint32_t> input_indices;
  uint32_t depth_index = VK_ATTACHMENT_UNUSED;

  VkRenderingAttachmentLocationInfo location_info() const;
  VkRenderingInputAttachmentIndexInfo input_info() const;
  bool operator==(const LocalReadMaps&) const = default;
};

struct PipelineKey {
  Program program;
  std::optional<Program> vertex_program;  // None for a compute pipeline.
  Read read = Read::texture;              // Which of the program's modules.
  int samples = 1;
  bool sample_shading = false;
  bool unorm16_positions = false;
  DepthState depth;
  std::optional<StencilState> stencil;
  std::optional<StencilState> back_stencil;
  Cull cull = Cull::none;
  bool alpha_to_coverage = false;
  float blend_constant = 0;

  // The path fills in the rest.
  std::vector<Target> targets;        // One for each colour attachment of the subpass.
  std::vector<uint32_t> input_slots;  // By input attachment index.
  bool raster_order = false;
  VkRenderPass render_pass = VK_NULL_HANDLE;
  uint32_t subpass = 0;
  std::vector<VkFormat> color_formats;
  VkFormat depth_format = VK_FORMAT_UNDEFINED;
  VkFormat stencil_format = VK_FORMAT_UNDEFINED;
  LocalReadMaps maps;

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

  Pipeline get(PipelineKey key);
  void forget() { pipelines_.clear(); }

 private:
  const PipelineLayout& layout(const Bindings& bindings);

  const Device& device_;
  std::mutex mutex_;
  std::map<Bindings, PipelineLayout> layouts_;
  Memo<PipelineKey, CompiledPipeline> pipelines_;
};

}  // namespace tileproof::gpu
