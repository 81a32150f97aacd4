#include "shaders/probe/levels.h"

namespace tileproof::reference {
namespace {

class Gather : public LevelShader {
 public:
  explicit Gather(const DrawUse& use) : LevelShader(use), reads_depth_(use.step.reads_depth) {
    use.require(use.step.outputs.size() == 1, "one output");
  }

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    uint32_t sum = pattern(fragment, 0, 0);
    for (int input = 0; input < std::ssize(fragment.wiring.inputs); ++input) {
      if (fragment.wiring.inputs[input].is_used())
        sum = scramble(sum + read_levels(fragment, input));
    }
    if (reads_depth_) {
      sum = scramble(sum + floor_of(min(fragment.stored_depth() * 16, 15.5), fragment));
    }
    write_levels(fragment, 0, sum, outputs[0]);
  }

 private:
  bool reads_depth_;
};

const bool kGatherIsDefined = define<Gather>("gather");

}  // namespace
}  // namespace tileproof::reference
