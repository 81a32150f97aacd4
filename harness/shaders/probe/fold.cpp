#include "shaders/probe/levels.h"

namespace tileproof::reference {
namespace {

class Fold : public LevelShader {
 public:
  explicit Fold(const DrawUse& use) : LevelShader(use) {
    const auto is_unused = [](int view) { return view == kUnused; };
    use.require(std::ranges::equal(use.step.inputs, use.step.outputs, {}, is_unused, is_unused),
                "an input for each output");
  }

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    for (int location = 0; location < std::ssize(fragment.wiring.outputs); ++location) {
      if (!fragment.wiring.outputs[location].is_used()) continue;
      const uint32_t own = pattern(fragment, fragment.primitive.material, location);
      write_levels(fragment, location, scramble(own + read_levels(fragment, location)),
                   outputs[location]);
    }
  }
};

const bool kFoldIsDefined = define<Fold>("fold");

}  // namespace
}  // namespace tileproof::reference
