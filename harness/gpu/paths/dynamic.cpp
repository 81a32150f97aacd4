// As the sampled path, with dynamic rendering.
#include "gpu/paths/dynamic_rendering.h"

namespace tileproof::gpu {
namespace {

struct Dynamic : DynamicRendering {
  Read read() const override { return Read::texture; }
};

}  // namespace

const RenderPath& dynamic_path() {
  static const Dynamic path;
  return path;
}

}  // namespace tileproof::gpu
