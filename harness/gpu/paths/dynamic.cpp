// As the sampled path, with dynamic rendering.
#include "gpu/paths/dynamic_rendering.h"

namespace tileproof::gpu {
namespace {

struct Dynamic : DynamicRendering {
  Path path() const override { return Path::dynamic; }
};

}  // namespace

const RenderPath& dynamic_path() {
  static const Dynamic path;
  return path;
}

}  // namespace tileproof::gpu
