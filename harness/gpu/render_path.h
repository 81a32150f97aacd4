#pragma once

#include <string>

#include "gpu/scope.h"
#include "gpu/vulkan.h"
#include "plan/path.h"

namespace tileproof::gpu {

class Capabilities;
class PassCache;
class Recorder;
struct PipelineKey;

// How a shader reads an attachment: the three files of harness/shaders/read.
enum class Read { texture, input, tile };

// One of the six ways to render a plan. Everything that they share is in the Renderer.
class RenderPath {
 public:
  virtual ~RenderPath() = default;

  virtual Read read() const = 0;
  // What the device lacks for this path, or for this plan on it; empty if nothing.
  virtual std::string missing_from(const Capabilities& /*device*/) const { return ""; }
  virtual std::string missing_for(const Capabilities& /*device*/, const Plan& /*plan*/) const {
    return "";
  }
  virtual std::vector<Scope> scopes(const Plan& plan, const Pass& pass) const {
    return read() == Read::texture ? scope_for_each_step(plan, pass) : one_scope(plan, pass);
  }

  // Fills in what a pipeline must know of the pass that it draws in.
  virtual void describe_target(PassCache& passes, const Scope& scope, size_t subpass,
                               const Draw& draw, PipelineKey& key) const = 0;
  // The layout that an attachment has while a step reads it.
  virtual VkImageLayout input_layout(const Scope& /*scope*/, const Step& /*step*/,
                                     int /*attachment*/) const {
    return VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
  }

  virtual void begin(Recorder& recorder, const Scope& scope) const = 0;
  virtual void begin_subpass(Recorder& recorder, const Scope& scope, size_t subpass) const = 0;
  // Called between two commands of a step, one of which reads what the other writes.
  virtual void order_feedback(Recorder& /*recorder*/) const {}
  // The index by which vkCmdClearAttachments knows a colour attachment.
  virtual uint32_t color_index(const Step& step, int attachment) const;
  virtual void end(Recorder& recorder, const Scope& scope) const = 0;
};

const RenderPath& render_path(Path path);

// Each is defined in paths/<name>.cpp.
const RenderPath& sampled_path();
const RenderPath& subpass_path();
const RenderPath& dynamic_path();
const RenderPath& local_read_path();
const RenderPath& raster_order_path();
const RenderPath& tile_image_path();

VkAttachmentLoadOp vulkan_op(Load load);
VkAttachmentStoreOp vulkan_op(Store store);
VkResolveModeFlagBits resolve_mode(const Attachment& attachment);
VkClearValue clear_value(Format format, const Vec4& value);
// The format that an attachment has on the device.
Format device_format(const Attachment& attachment);
VkRect2D vulkan_rect(Rect rect);

}  // namespace tileproof::gpu
