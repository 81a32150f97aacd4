#include "shaders/deferred/gbuffer.h"

namespace tileproof::reference {
namespace {

class Geometry : public GBufferShader {
 public:
  explicit Geometry(const DrawUse& use) : GBufferShader(use, {.materials = true}) {}

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    light_in(outputs) = {Real(0), Real(0), Real(0), Real(1)};
    pack(fragment, Stage::geometry, outputs,
         [&](const Field& field) { return material_value(fragment, field); });
  }

  // gl_FragCoord is the pixel's centre unless the shader runs for each sample.
  Real depth(const Fragment& fragment) const override {
    return fragment.primitive.depth({fragment.x + 0.5, fragment.y + 0.5}) * 0.5;
  }
};

const bool kGeometryIsDefined = define<Geometry>("geometry");

}  // namespace
}  // namespace tileproof::reference
