// Frames from the generator's seeds.
#include "generator.h"
#include "judge/case.h"

namespace tileproof {
namespace {

const Axis<uint32_t> kSeed = [] {
  Axis<uint32_t> axis{"seed"};
  for (const uint32_t seed : generator::covering_seeds()) {
    axis.options.emplace_back(text("seed_{}", seed), seed);
  }
  return axis;
}();

// Every pair of options meets in some frame.
CASE(Tile, generated, every_path() * kSeed, quick({"seed_10", "seed_1923"})) {
  const generator::Options options = generator::options_of(t[kSeed]);
  std::vector<std::string> described;
  for (size_t i = 0; i < options.size(); ++i) {
    described.push_back(text("{}={}", generator::kOptionNames[i], options[i]));
  }
  t.metric("options", described);
  t.verify(generator::frame_of(options, t.depth_stencil_format()));
}

}  // namespace
}  // namespace tileproof
