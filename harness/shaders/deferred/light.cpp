#include "shaders/deferred/gbuffer.h"

namespace tileproof::reference {
namespace {

class MainLight : public GBufferShader {
 public:
  explicit MainLight(const DrawUse& use)
      : GBufferShader(use, {.gbuffer = true}),
        intensity_(use.real("intensity"), 0, kSingleUlp),
        spread_(use.real("spread")),
        reads_depth_(use.step.reads_depth) {
    if (!use.draw.textures.empty()) {
      const int view = use.plain_texture(0);
      use.require(use.plan.size_of(view) == use.plan.size_of(use.pass) && !use.plan.repetition &&
                      use.plan.image_of(view).samples == use.plan.samples_of(use.pass, use.step),
                  "a texture of its target's size and samples, in a plan that does not repeat");
    }
    for (size_t c = 0; c < 3; ++c) {
      to_light_[c] = narrowed(use.real("to_light", c));
      view_[c] = use.real("view", c);
    }
    for (size_t c = 0; c < 2; ++c) {
      centre_[c] = use.real("centre", c);
      depth_to_distance_[c] = use.real("depth_to_distance", c);
    }
  }

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    const auto offset = [&](int pixel, float centre) {
      return Real(pixel + 0.5 - centre, 0, kSingleUlp) * spread_;
    };
    const Real3 to_eye{view_[0] - offset(fragment.x, centre_[0]),
                       view_[1] + offset(fragment.y, centre_[1]), Real(view_[2], 0, kSingleUlp)};
    Real intensity = intensity_;
    const Surface lit = surface(fragment);
    if (const std::optional<Real> depth = depth_at(fragment, lit)) {
      const auto [scale, limit] = depth_to_distance_;
      const Real distance = scale / (limit - *depth);
      const Real3 position{to_eye[0] * distance, to_eye[1] * distance, to_eye[2] * distance};
      intensity = intensity * (32 / length_squared(position));
    }
    const Real3 eye = normalize(to_eye);
    const Real3 colour =
        reflected_light(lit, to_light_, {narrowed(eye[0]), narrowed(eye[1]), narrowed(eye[2])});
    for (int c = 0; c < 3; ++c)
      light_in(outputs)[c] = as(kSingleUlp, colour[c] * lit.shadow) * intensity;
    light_in(outputs)[3] = Real(0);
  }

  bool is_alike_in_each_cell() const override { return spread_ == 0; }

 private:
  std::optional<Real> depth_at(const Fragment& fragment, const Surface& lit) const {
    if (reads_depth_) return fragment.stored_depth();
    if (fragment.textures.empty()) return lit.depth;
    const Image& depth = fragment.textures[0].codes;
    const Codes codes = depth.codes(depth.index(fragment.x, fragment.y) + fragment.sample);
    return read(info(depth.format), {codes, codes, codes}, 0);
  }

  Real intensity_;
  float spread_;
  bool reads_depth_;
  Real3 to_light_;
  std::array<float, 3> view_{};
  std::array<float, 2> centre_{};
  std::array<float, 2> depth_to_distance_{};
};

const bool kMainLightIsDefined = define<MainLight>("light");

}  // namespace
}  // namespace tileproof::reference
