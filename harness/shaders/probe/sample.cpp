#include "reference/shader.h"

namespace tileproof::reference {
namespace {

class Sample : public FragmentShader {
 public:
  explicit Sample(const DrawUse& use) {
    const int view = use.texture(0);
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
    const bool is_lenient = fragment.texels[fragment.wiring.outputs[0].texel].state.is_lenient;
    for (int c = 0; c < 4; ++c) {
      if (filter_ == Filter::linear && c < format.channel_count) {
        outputs[0][c] = filtered(image, (fragment.x + 0.5) / scale_.width - 0.5,
                                 (fragment.y + 0.5) / scale_.height - 0.5, c, is_lenient);
      } else if ((texture.packed >> c) & 1) {
        outputs[0][c] = exact_code(format, c, codes[c]);
      } else {
        outputs[0][c] = read(format, {codes, codes, codes}, c);
      }
    }
  }

 private:
  // Filter weights are snapped to 4 bits at worst (limits-subTexelPrecisionBits).
  static constexpr double kSubtexel = 1.0 / 16;

  static Real filtered(const Image& image, double x, double y, int c, bool is_lenient) {
    double least = kUnbounded;
    double most = -kUnbounded;
    double mean = 0;
    for (int corner = 0; corner < 4; ++corner) {
      const int column = static_cast<int>(std::floor(x)) + corner % 2;
      const int row = static_cast<int>(std::floor(y)) + corner / 2;
      const double value = image.values(image.clamped_index(column, row))[c];
      least = std::min(least, value);
      most = std::max(most, value);
      mean += value * (1 - std::abs(x - column)) * (1 - std::abs(y - row));
    }
    // Vulkan does not say how precise the filter's arithmetic is. One step is our own bound.
    const Real ours(mean,
                    2 * kSubtexel * (most - least) + info(image.format).channels[c].step(most));
    if (!is_lenient) return ours;
    return Real::between(mean, std::min(ours.low, least), std::max(ours.high, most), 0);
  }

  Size scale_;
  Filter filter_;
};

const bool kSampleIsDefined = define<Sample>("sample");

}  // namespace
}  // namespace tileproof::reference
