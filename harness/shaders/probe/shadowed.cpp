#include "reference/filter.h"
#include "reference/shader.h"

namespace tileproof::reference {
namespace {

class Shadowed : public FragmentShader {
 public:
  explicit Shadowed(const DrawUse& use) : texture_(use.texture(0)) {
    use.require(texture_.compare && use.step.inputs.size() == 2 && use.step.inputs[1] != kUnused,
                "a texture to compare with, and a second input");
    for (size_t i = 0; i < to_map_.size(); ++i) to_map_[i] = use.real("to_map", i);
    for (size_t i = 0; i < receiver_.size(); ++i) receiver_[i] = use.real("receiver", i);
  }

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    const Image& map = fragment.textures[0].codes;
    const Real x(fragment.x, 0, kSingleUlp);
    const Real y(fragment.y, 0, kSingleUlp);
    Real depth = x * receiver_[0] + y * receiver_[1] + receiver_[2];
    if (!info(map.format).channels[0].is_float()) depth = saturate(depth);
    const Real lit = sample_comparing(
        map, (x * to_map_[0] + to_map_[2]) * map.size.width,
        (y * to_map_[1] + to_map_[3]) * map.size.height, *texture_.compare, depth,
        {texture_.filter, texture_.repeats, fragment.is_lenient(), texture_.has_border});
    for (int c = 0; c < 3; ++c) outputs[0][c] = fragment.input(1, c) * lit;
    outputs[0][3] = lit;
  }

 private:
  Texture texture_;
  std::array<float, 4> to_map_{};
  std::array<float, 3> receiver_{};
};

const bool kShadowedIsDefined = define<Shadowed>("shadowed");

}  // namespace
}  // namespace tileproof::reference
