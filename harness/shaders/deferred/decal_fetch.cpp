#include "shaders/deferred/gbuffer.h"

namespace tileproof::reference {
namespace {

class FetchingDecal : public GBufferShader {
 public:
  explicit FetchingDecal(const DrawUse& use)
      : GBufferShader(use, {.gbuffer = true, .materials = true}),
        opacity_(narrowed(use.real("opacity"))),
        channels_(use.integer("channels")) {}

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    pack(fragment, Stage::geometry, outputs, [&](const Field& field) {
      FieldReals value = unpack(fragment, field);
      if (!field.decals) return value;
      const FieldReals decal = material_value(fragment, field);
      if (field.is_integer()) return opacity_.value >= 0.5 ? decal : value;
      for (size_t c = 0; c < value.size(); ++c) value[c] = mix(value[c], decal[c], opacity_);
      return field.is_normal() ? unit_vector({value[0], value[1], value[2]}) : value;
    });
    pass_through_all_but(channels_, fragment, outputs);
  }

 private:
  Real opacity_;
  uint32_t channels_;
};

const bool kFetchingDecalIsDefined = define<FetchingDecal>("decal_fetch");

}  // namespace
}  // namespace tileproof::reference
