#pragma once

#include "gpu/scope.h"
#include "gpu/vulkan.h"
#include "plan/lack.h"
#include "plan/path_traits.h"

namespace tileproof::gpu {

class Capabilities;
class Encoder;
class FrameImages;
class PassCache;
struct Destination;

// One of the six ways to render a plan. Everything that they share is in FrameJob.
class RenderPath {
 public:
  virtual ~RenderPath() = default;

  virtual Path path() const = 0;
  Read read() const { return read_on(path()); }
  // Whether a colour resolve in a pass is told its mode. A render pass object has no place for one.
  virtual bool names_colour_resolve_modes() const { return false; }
  // Whether a secondary command buffer can be told of samples that exist only on chip.
  virtual bool secondaries_see_samples_on_chip() const { return true; }
  // What the device lacks for this path; or the device or the path, for this pass.
  virtual std::optional<Lack> missing_from(const Capabilities& /*device*/) const { return {}; }
  virtual std::optional<Lack> missing_for(const Capabilities& /*device*/, const Plan& /*plan*/,
                                          const Pass& /*pass*/) const {
    return {};
  }

  virtual Destination destination_of(PassCache& passes, const Scope& scope, size_t subpass) const;
  // One for each colour attachment of the subpass.
  virtual std::vector<Target> targets_of(const Scope& scope, size_t subpass,
                                         const Draw& draw) const = 0;
  // The layout that a view has while a step reads it.
  virtual VkImageLayout input_layout(const Scope& scope, const Step& step, int view) const;
  // The index by which vkCmdClearAttachments knows a colour attachment.
  virtual uint32_t color_index(const Scope& scope, const Step& step, int view) const;

  virtual void begin(Encoder& encoder, FrameImages& images, const Scope& scope) const = 0;
  // These two come before a subpass's commands. Only the first may be in a secondary.
  virtual void order_after_last_step(Encoder& /*encoder*/, const Scope& /*scope*/,
                                     size_t /*subpass*/) const {}
  virtual void begin_subpass(Encoder& encoder, const Scope& scope, size_t subpass) const = 0;
  // Called between two commands of a step, one of which reads what the other writes.
  virtual void order_feedback(Encoder& /*encoder*/, const Scope& /*scope*/) const {}
  // Whether the validation layer sees hazards in this step that are not there. The subpass path has
  // the same dependencies, and nothing is dropped there.
  virtual bool misleads_sync_validation(const Scope& /*scope*/, const Step& /*step*/) const {
    return false;
  }
  virtual void end(Encoder& encoder) const = 0;
};

const RenderPath& render_path(Path path);

// Each is defined in paths/<name>.cpp.
const RenderPath& sampled_path();
const RenderPath& subpass_path();
const RenderPath& dynamic_path();
const RenderPath& local_read_path();
const RenderPath& raster_order_path();
const RenderPath& tile_image_path();

// The layout in which some of a scope's subpasses, in a row, draw to a view or test against it.
VkImageLayout drawn_layout(const Scope& scope, std::span<const Scope::Subpass> subpasses, int view);
// Between two draws of a scope at one pixel.
void record_feedback_barrier(const Encoder& encoder, const Scope& scope, bool with_depth);

std::optional<Lack> unless(bool is_present, LackKind kind, const char* name);

}  // namespace tileproof::gpu
