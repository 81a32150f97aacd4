#include "shaders/deferred/gbuffer.h"

namespace tileproof::reference {
namespace {

class BlendedDecal : public GBufferShader {
 public:
  explicit BlendedDecal(const DrawUse& use)
      : GBufferShader(use, {.materials = true}),
        opacity_(use.real("opacity")),
        channels_(use.integer("channels")) {}

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    pack(fragment, Stage::geometry, outputs,
         [&](const Field& field) { return material_value(fragment, field); });
    each_channel(fragment, channels_, [&](int slot, int c, bool is_chosen) {
      if (is_chosen) outputs[slot][c] = Real(opacity_);
    });
  }

 private:
  float opacity_;
  uint32_t channels_;
};

const bool kBlendedDecalIsDefined = define<BlendedDecal>("decal");

}  // namespace
}  // namespace tileproof::reference
