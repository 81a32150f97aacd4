#include "reference/filter.h"
#include "reference/shader.h"

namespace tileproof::reference {
namespace {

class Textured : public FragmentShader {
 public:
  explicit Textured(const DrawUse& use)
      : texture_(use.texture(0)),
        lod_(use.real("lod")),
        lod_is_explicit_(use.integer("lod_is_explicit") != 0) {
    // The least maxSamplerLodBias.
    use.require(lod_is_explicit_ || std::abs(lod_) <= 2, "a bias within 2 of 0");
    use.require(texture_.kind != TextureKind::cube || texture_.filter == Filter::nearest,
                "the nearest texel of a cube");
    use.require(use.draw.mesh->corner_count() == 3, "triangles");
  }

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    const Real4 texel = look_up(fragment);
    for (size_t location = 0; location < fragment.wiring.outputs.size(); ++location)
      std::ranges::copy(texel, outputs[location].begin());
  }

  bool discards(const Fragment& fragment) const override {
    const Real alpha = look_up(fragment)[3];
    const bool is_known = fragment.textures[0].undefined.empty();
    if (is_known && (alpha.high < 0.5 || alpha.low >= 0.5)) return alpha.high < 0.5;
    return fragment.choices.choose(alpha.value < 0.5);
  }

 private:
  static Real3 place(const Fragment& fragment, int right = 0, int down = 0) {
    return fragment.primitive.normal({fragment.x + right + 0.5, fragment.y + down + 0.5});
  }

  // A derivative is the difference along any side of the pixel's quad, wherever that lies.
  static Real implicit_lod(const Fragment& fragment) {
    const Size size = fragment.textures[0].codes.size;
    std::array<Real3, 9> around;
    for (int i = 0; i < 9; ++i) around[i] = place(fragment, i % 3 - 1, i / 3 - 1);
    Real scale(0);
    for (const auto& [step, aside] : {std::pair{1, 3}, std::pair{3, 1}}) {
      std::optional<Real> along;
      for (int side = 0; side < 6; ++side) {
        const int from = side / 2 * aside + side % 2 * step;
        const Real factor = scale_factor((around[from + step][0] - around[from][0]) * size.width,
                                         (around[from + step][1] - around[from][1]) * size.height);
        along = either(along.value_or(factor), factor);
      }
      scale = max(scale, *along);
    }
    return level_of_detail(scale, fragment.is_lenient());
  }

  Real4 look_up(const Fragment& fragment) const {
    const Real3 at = place(fragment);
    const Sampler sampler{texture_.filter, texture_.repeats, fragment.is_lenient(),
                          texture_.has_border};
    if (texture_.kind == TextureKind::cube) return sample_cube(fragment.textures, at);
    std::span<const Contents> levels = fragment.textures;
    if (texture_.kind == TextureKind::array) {
      const std::optional<size_t> layer = layer_at(at[2], levels.size());
      fragment.is_undefined |= !layer;
      levels = levels.subspan(layer.value_or(0), 1);
    }
    const bool is_implicit = levels.size() > 1 && !lod_is_explicit_;
    return sample_levels(levels, at[0], at[1], is_implicit ? implicit_lod(fragment) + lod_ : lod_,
                         texture_.between_levels, sampler);
  }

  Texture texture_;
  float lod_;
  bool lod_is_explicit_;
};

const bool kTexturedIsDefined = define<Textured>("textured");

}  // namespace
}  // namespace tileproof::reference
