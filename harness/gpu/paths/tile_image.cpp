// VK_EXT_shader_tile_image. Its reads are coherent, so it needs no barrier and no descriptor.
#include <algorithm>

#include "gpu/capabilities.h"
#include "gpu/paths/dynamic_rendering.h"

namespace tileproof::gpu {
namespace {

struct TileImage : DynamicRendering {
  Read read() const override { return Read::tile; }
  std::string missing_from(const Capabilities& device) const override {
    return device.tile_image.shaderTileImageColorReadAccess ? DynamicRendering::missing_from(device)
                                                            : "VK_EXT_shader_tile_image";
  }
  std::string missing_for(const Capabilities& device, const Plan& plan) const override {
    const bool reads_depth = std::ranges::any_of(plan.steps(), &Step::reads_depth);
    return reads_depth && !device.tile_image.shaderTileImageDepthReadAccess
               ? "shaderTileImageDepthReadAccess"
               : "";
  }
};

}  // namespace

const RenderPath& tile_image_path() {
  static const TileImage path;
  return path;
}

}  // namespace tileproof::gpu
