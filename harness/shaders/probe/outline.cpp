#include "reference/shader.h"

namespace tileproof::reference {
namespace {

class Outline : public FragmentShader {
 public:
  explicit Outline(const DrawUse& use) {
    const int view = use.plain_texture(0);
    const Size size = use.plan.size_of(view);
    const Channel& alpha = info(use.plan.format_of(view)).channels[3];
    use.require(size == use.plan.size_of(use.pass) && use.real("target_size", 0) == size.width &&
                    use.real("target_size", 1) == size.height,
                "a texture of its target's size, and that size as target_size");
    use.require(alpha.numeric == Numeric::unorm && alpha.bits == 8,
                "a texture with 8 bits of alpha");
    if (use.integer("gathers")) neighbours_ = {{{0, 1}, {1, 1}, {1, 0}, {0, 0}}};
  }

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    const Image& image = fragment.textures[0].codes;
    const auto class_at = [&](int right, int down) {
      return image.codes(image.clamped_index(fragment.x + right, fragment.y + down))[3] / 32;
    };
    for (int c = 0; c < 4; ++c) {
      outputs[0][c] = Real(class_at(neighbours_[c][0], neighbours_[c][1]) != class_at(0, 0));
    }
  }

 private:
  std::array<std::array<int, 2>, 4> neighbours_{{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
};

const bool kOutlineIsDefined = define<Outline>("outline");

}  // namespace
}  // namespace tileproof::reference
