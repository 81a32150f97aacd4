#include "reference/shader.h"

namespace tileproof::reference {
namespace {

class CopyInput : public FragmentShader {
 public:
  explicit CopyInput(const DrawUse& use) : reads_depth_(use.step.reads_depth) {
    use.require(reads_depth_ || (use.step.inputs.size() == 2 && use.step.inputs[1] != kUnused),
                "depth or a second input");
  }

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    for (int c = 0; c < 4; ++c) {
      outputs[0][c] = reads_depth_ ? fragment.stored_depth() : fragment.input(1, c);
    }
  }

 private:
  bool reads_depth_;
};

const bool kCopyInputIsDefined = define<CopyInput>("copy");

}  // namespace
}  // namespace tileproof::reference
