// The path without fetch: a render pass for each step, and stored images read as textures.
#include "gpu/paths/render_pass_objects.h"

namespace tileproof::gpu {
namespace {

struct Sampled : RenderPassObjects {
  Path path() const override { return Path::sampled; }
};

}  // namespace

const RenderPath& sampled_path() {
  static const Sampled path;
  return path;
}

}  // namespace tileproof::gpu
