#include "shaders/deferred/gbuffer.h"

namespace tileproof::reference {
namespace {

class ClassToDepth : public GBufferShader {
 public:
  explicit ClassToDepth(const DrawUse& use) : GBufferShader(use, {.gbuffer = true}) {
    use.require(use.step.outputs.empty(), "a step with no outputs");
  }

  void shade(const Fragment& /*fragment*/, ShaderOutputs& /*outputs*/) const override {}

  Real depth(const Fragment& fragment) const override {
    return saturate(Real(class_of(fragment), 0, kSingleUlp) / 255);
  }
};

const bool kClassToDepthIsDefined = define<ClassToDepth>("class_to_depth");

}  // namespace
}  // namespace tileproof::reference
