#include "shaders/deferred/gbuffer.h"

namespace tileproof::reference {
namespace {

class Ambient : public GBufferShader {
 public:
  explicit Ambient(const DrawUse& use)
      : GBufferShader(use, {.gbuffer = true}),
        intensity_(narrowed(use.real("intensity"))),
        shadow_(use.integer("shadow")),
        channels_(use.integer("channels")) {}

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    const Real3 colour = sky_light(surface(fragment), intensity_);
    light_in(outputs) = {colour[0], colour[1], colour[2], Real(1)};
    const Real shadow = narrowed(shadow_at(fragment.x, fragment.y));
    pack(fragment, Stage::ambient, outputs, [&](const Field& field) {
      return field.written == Stage::ambient ? FieldReals{shadow} : unpack(fragment, field);
    });
    pass_through_all_but(channels_, fragment, outputs);
  }

  bool is_alike_in_each_cell() const override { return shadow_ == 0; }

 private:
  static constexpr uint32_t kBars = 1;
  static constexpr uint32_t kSweep = 2;
  static constexpr uint32_t kWideSweep = 4;

  Real shadow_at(int x, int y) const {
    if (shadow_ & kWideSweep) return Real((x + 97 * y) % 509 - 128, 0, kSingleUlp) / 256;
    if (shadow_ & kSweep) return Real((x + 97 * y) % 509, 0, kSingleUlp) / 508;
    if (!(shadow_ & kBars)) return 1;
    return Real(std::clamp(std::abs((2 * x + y) % 256 - 64) - 6, 0, 31), 0, kSingleUlp) / 31;
  }

  Real intensity_;
  uint32_t shadow_;
  uint32_t channels_;
};

const bool kAmbientIsDefined = define<Ambient>("ambient");

}  // namespace
}  // namespace tileproof::reference
