// Input attachments in later subpasses; a self-dependency and barriers for feedback.
#include "gpu/paths/render_pass_objects.h"

namespace tileproof::gpu {
namespace {

struct Subpasses : RenderPassObjects {
  Path path() const override { return Path::subpass; }
  void allow_feedback(PassShape::Subpass& subpass) const override {
    subpass.self_dependency = true;
  }
  void order_feedback(Encoder& encoder, const Scope& scope) const override {
    record_feedback_barrier(encoder, scope, false);
  }
};

}  // namespace

const RenderPath& subpass_path() {
  static const Subpasses path;
  return path;
}

}  // namespace tileproof::gpu
