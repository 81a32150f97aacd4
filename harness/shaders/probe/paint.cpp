#include "program/probes.h"
#include "shaders/probe/levels.h"

namespace tileproof::reference {
namespace {

class Paint : public LevelShader {
 public:
  explicit Paint(const DrawUse& use)
      : LevelShader(use), is_between_levels_(use.meaning().style == kNoiseStyle) {
    if (use.meaning().effect != Effect::centroid) return;
    const auto has_weights = [](const Vertex& vertex) {
      return std::ranges::min(vertex.normal) >= 0;
    };
    use.require(std::ranges::all_of(use.draw.mesh->vertices, has_weights),
                "a mesh whose normals are barycentric weights");
  }

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    for (size_t location = 0; location < fragment.wiring.outputs.size(); ++location) {
      if (!fragment.wiring.outputs[location].is_used()) continue;
      const uint32_t bits = pattern(fragment, fragment.primitive.material, location);
      if (!is_between_levels_ || fragment.wiring.outputs[location].format->is_integer()) {
        write_levels(fragment, location, bits, outputs[location]);
        continue;
      }
      const uint32_t more = scramble(bits);
      const Codes numerators{bits & 0xffff, bits >> 16, more & 0xffff, more >> 16};
      for (int c = 0; c < 4; ++c) outputs[location][c] = Real(numerators[c], 0, kSingleUlp) / 65536;
    }
  }

  Real depth(const Fragment& fragment) const override {
    const uint32_t bin = pattern(fragment, fragment.primitive.material, 8) % 7 * 2 + 1;
    return Real(bin + 0.5, 0, kSingleUlp) / 16;
  }

 private:
  bool is_between_levels_;
};

const bool kPaintIsDefined = define<Paint>("paint");

}  // namespace
}  // namespace tileproof::reference
