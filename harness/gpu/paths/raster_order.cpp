// As the subpass path, but feedback is ordered by rasterization, with no barrier.
#include "gpu/paths/render_pass_objects.h"

namespace tileproof::gpu {
namespace {

struct RasterOrder : RenderPassObjects {
  Path path() const override { return Path::raster_order; }

  std::optional<Lack> missing_from(const Capabilities& device) const override {
    return unless(device.raster_order.rasterizationOrderColorAttachmentAccess, LackKind::extension,
                  "VK_EXT_rasterization_order_attachment_access");
  }

  void allow_feedback(PassShape::Subpass& subpass) const override { subpass.raster_order = true; }

  // It does not know of rasterization order access.
  bool misleads_sync_validation(const Scope& /*scope*/, const Step& step) const override {
    return step.reads_own_target();
  }
};

}  // namespace

const RenderPath& raster_order_path() {
  static const RasterOrder path;
  return path;
}

}  // namespace tileproof::gpu
