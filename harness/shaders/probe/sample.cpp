#include "reference/filter.h"
#include "reference/shader.h"

namespace tileproof::reference {
namespace {

class Sample : public FragmentShader {
 public:
  explicit Sample(const DrawUse& use) {
    const int view = use.plain_texture(0);
    const Size from = use.plan.size_of(view);
    const Size to = use.plan.size_of(use.pass);
    use.require(use.real("target_size", 0) == to.width && use.real("target_size", 1) == to.height,
                "its target's size as target_size");
    // At any other scale a pixel's centre can fall between two texels.
    use.require(to.width % from.width == 0 && to.height % from.height == 0,
                "a target that is larger than its texture by a whole factor");
    use.require(use.step.outputs.size() == 1 &&
                    use.plan.format_of(use.step.outputs[0]) == use.plan.format_of(view),
                "one output, of its texture's format");
    scale_ = {to.width / from.width, to.height / from.height};
    filter_ = use.draw.textures[0].filter;
  }

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    const Contents& texture = fragment.textures[0];
    const Image& image = texture.codes;
    const FormatInfo& format = info(image.format);
    const Codes codes =
        image.codes(image.index(fragment.x / scale_.width, fragment.y / scale_.height));
    Real4 filtered;
    if (filter_ == Filter::linear) {
      filtered =
          sample(image, (fragment.x + 0.5) / scale_.width, (fragment.y + 0.5) / scale_.height,
                 {.filter = filter_, .is_lenient = fragment.is_lenient()});
    }
    for (int c = 0; c < 4; ++c) {
      if (filter_ == Filter::linear) {
        outputs[0][c] = filtered[c];
      } else if ((texture.packed >> c) & 1) {
        outputs[0][c] = exact_code(format, c, codes[c]);
      } else {
        outputs[0][c] = read(format, {codes, codes, codes}, c);
      }
    }
  }

 private:
  Size scale_;
  Filter filter_;
};

const bool kSampleIsDefined = define<Sample>("sample");

}  // namespace
}  // namespace tileproof::reference
