#include "reference/shader.h"

namespace tileproof::reference {
namespace {

class Unpack : public FragmentShader {
 public:
  explicit Unpack(const DrawUse& use) {
    const Step& step = use.step;
    use.require(step.inputs.size() == 2 && step.inputs[1] != kUnused && step.outputs.size() == 1 &&
                    use.plan.format_of(step.inputs[1]) == Format::R8G8B8A8_UNORM &&
                    use.plan.format_of(step.outputs[0]) == Format::R8G8B8A8_UINT,
                "R8G8B8A8_UNORM as its second input, and R8G8B8A8_UINT as its output");
  }

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    const TexelRange& stored = fragment.input_texel(1);
    // Only a checkpoint says which of two codes the device holds.
    fragment.is_undefined |= stored.low != stored.high;
    for (int c = 0; c < 4; ++c) {
      const uint32_t swapped = stored.ideal[c] / 32 + stored.ideal[c] % 32 * 8;
      outputs[0][c] = exact_code(*fragment.wiring.outputs[0].format, c, swapped ^ c);
    }
  }
};

const bool kUnpackIsDefined = define<Unpack>("unpack");

}  // namespace
}  // namespace tileproof::reference
