// VK_EXT_shader_tile_image. Its reads are coherent, so it needs no barrier and no descriptor.
#include <algorithm>

#include "gpu/capabilities.h"
#include "gpu/paths/dynamic_rendering.h"
#include "plan/link.h"

namespace tileproof::gpu {
namespace {

struct TileImage : DynamicRendering {
  Path path() const override { return Path::tile_image; }

  std::optional<Lack> missing_from(const Capabilities& device) const override {
    if (device.tile_image.shaderTileImageColorReadAccess)
      return DynamicRendering::missing_from(device);
    return Lack{LackKind::extension, "VK_EXT_shader_tile_image"};
  }

  std::optional<Lack> missing_for(const Capabilities& device, const Plan& plan,
                                  const Pass& pass) const override {
    for (const Step& step : pass.steps) {
      if (step.reads_depth && !device.tile_image.shaderTileImageDepthReadAccess) {
        return Lack{LackKind::feature, "shaderTileImageDepthReadAccess"};
      }
      if (reads_any_sample(step))
        return Lack{LackKind::path, "tile_image", "reads of a sample that the program chooses"};
      if (!are_in_place(plan, pass, step.outputs) || !are_in_place(plan, pass, step.inputs)) {
        return Lack{LackKind::path, "tile_image",
                    "outputs or inputs in another order than the pass's"};
      }
    }
    return {};
  }
};

}  // namespace

const RenderPath& tile_image_path() {
  static const TileImage path;
  return path;
}

}  // namespace tileproof::gpu
