#pragma once

#include "gpu/render_path.h"

namespace tileproof::gpu {

// What the paths that use vkCmdBeginRendering share. Those that fetch attach everything for the
// whole pass, and mask what a step does not write.
class DynamicRendering : public RenderPath {
 public:
  std::string missing_from(const Capabilities& device) const override;
  void describe_target(PassCache& passes, const Scope& scope, size_t subpass, const Draw& draw,
                       PipelineKey& key) const override;
  void begin(Recorder& recorder, const Scope& scope) const override;
  void begin_subpass(Recorder& /*recorder*/, const Scope& /*scope*/,
                     size_t /*subpass*/) const override {}
  uint32_t color_index(const Step& step, int attachment) const override;
  void end(Recorder& recorder, const Scope& scope) const override;

 protected:
  // The attachment at each index of pColorAttachments, or kUnused.
  std::vector<int> colors_of(const Scope& scope) const;
  virtual VkImageLayout attached_layout(const Scope& scope, int attachment) const;
};

}  // namespace tileproof::gpu
