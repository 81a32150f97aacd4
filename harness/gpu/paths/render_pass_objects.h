#pragma once

#include "gpu/pass_cache.h"
#include "gpu/render_path.h"

namespace tileproof::gpu {

// What the paths that use VkRenderPass share.
class RenderPassObjects : public RenderPath {
 public:
  PassShape shape_of(const Scope& scope) const;

  void describe_target(PassCache& passes, const Scope& scope, size_t subpass, const Draw& draw,
                       PipelineKey& key) const override;
  VkImageLayout input_layout(const Scope& scope, const Step& step, int attachment) const override;
  void begin(Recorder& recorder, const Scope& scope) const override;
  void begin_subpass(Recorder& recorder, const Scope& scope, size_t subpass) const override;
  void end(Recorder& recorder, const Scope& scope) const override;

 protected:
  // Marks a subpass that has one attachment as both input and output.
  virtual void allow_feedback(PassShape::Subpass& /*subpass*/) const {}
};

}  // namespace tileproof::gpu
