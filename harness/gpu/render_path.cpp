#include "gpu/render_path.h"

#include <algorithm>

namespace tileproof::gpu {

uint32_t RenderPath::color_index(const Scope& /*scope*/, const Step& step, int view) const {
  return std::ranges::find(step.outputs, view) - step.outputs.begin();
}

const RenderPath& render_path(Path path) {
  switch (path) {
    case Path::sampled: return sampled_path();
    case Path::subpass: return subpass_path();
    case Path::dynamic: return dynamic_path();
    case Path::local_read: return local_read_path();
    case Path::raster_order: return raster_order_path();
    case Path::tile_image: break;
  }
  return tile_image_path();
}

std::optional<Lack> unless(bool is_present, LackKind kind, const char* name) {
  return is_present ? std::nullopt : std::optional(Lack{kind, name});
}

std::vector<Scope> scopes_on(Path path, const Plan& plan, const Pass& pass,
                             const Recording& recording) {
  return scopes_of(plan, pass, recording, render_path(path).cutting());
}

bool reads_textures(Path path) { return render_path(path).read() == Read::texture; }

bool names_colour_resolve_modes(Path path) {
  return render_path(path).names_colour_resolve_modes();
}

}  // namespace tileproof::gpu
