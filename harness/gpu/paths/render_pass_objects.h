#pragma once

#include "gpu/pass_cache.h"
#include "gpu/render_path.h"

namespace tileproof::gpu {

// What the paths that use VkRenderPass share.
class RenderPassObjects : public RenderPath {
 public:
  PassShape shape_of(const Scope& scope) const;

  Destination destination_of(PassCache& passes, const Scope& scope, size_t subpass) const override;
  std::vector<Target> targets_of(const Scope& scope, size_t subpass,
                                 const Draw& draw) const override;
  VkImageLayout input_layout(const Scope& scope, const Step& step, int view) const override;
  void begin(Encoder& encoder, FrameImages& images, const Scope& scope) const override;
  void begin_subpass(Encoder& encoder, const Scope& scope, size_t subpass) const override;
  void end(Encoder& encoder) const override;

 protected:
  // Marks a subpass that has one attachment as both input and output.
  virtual void allow_feedback(PassShape::Subpass& /*subpass*/) const {}
};

}  // namespace tileproof::gpu
