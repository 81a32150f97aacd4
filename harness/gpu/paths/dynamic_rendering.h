#pragma once

#include "gpu/render_path.h"

namespace tileproof::gpu {

// What the paths that use vkCmdBeginRendering share. Those that fetch attach everything for the
// whole pass, and mask what a step does not write.
class DynamicRendering : public RenderPath {
 public:
  bool names_colour_resolve_modes() const override { return true; }
  // They must have their views' samples (VUID-vkCmdExecuteCommands-pNext-06035).
  bool secondaries_see_samples_on_chip() const override { return false; }
  std::optional<Lack> missing_from(const Capabilities& device) const override;
  Destination destination_of(PassCache& passes, const Scope& scope, size_t subpass) const override;
  std::vector<Target> targets_of(const Scope& scope, size_t subpass,
                                 const Draw& draw) const override;
  uint32_t color_index(const Scope& scope, const Step& step, int view) const override;
  void begin(Encoder& encoder, FrameImages& images, const Scope& scope) const override;
  void begin_subpass(Encoder& /*encoder*/, const Scope& /*scope*/,
                     size_t /*subpass*/) const override {}
  void end(Encoder& encoder) const override;

 protected:
  // The view at each index of pColorAttachments, or kUnused.
  std::vector<int> colors_of(const Scope& scope) const;
  // For each of these views, its index among a pass's colour attachments.
  static std::vector<int> places_of(const Plan& plan, const Pass& pass, std::vector<int> views);
  static bool are_in_place(const Plan& plan, const Pass& pass, const std::vector<int>& views);
  virtual VkImageLayout attached_layout(const Scope& scope, int view) const;
};

}  // namespace tileproof::gpu
