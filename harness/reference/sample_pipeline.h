#pragma once

#include <functional>

#include "reference/work.h"

namespace tileproof::reference {

// Takes one sample through the events: coverage, tests, shading, blending.
class SamplePipeline {
 public:
  explicit SamplePipeline(const Work& work) : work_(work), counts_(work.queries) {}

  // `nearby` lists in order the primitives that may touch the pixel. False if some result has no
  // bound at all.
  bool run(int x, int y, int sample, std::span<const uint32_t> nearby, Choices& choices,
           Expected::Outcome& texels) {
    return run(work_.events, x, y, sample, nearby, choices, texels);
  }
  // The same for some of the events. `nearby` has no primitive of an earlier one.
  bool run(std::span<const Event> events, int x, int y, int sample,
           std::span<const uint32_t> nearby, Choices& choices, Expected::Outcome& texels);
  // For each query, the fragments of the last run that it counts.
  const std::vector<uint32_t>& counts() const { return counts_; }

  std::function<void(const Drawing&, const Fragment&)> on_fragment;  // Before any test.

 private:
  void draw_fragment(const Drawing& drawing, const Fragment& fragment, Point position,
                     Expected::Outcome& texels);
  bool survives_alpha_to_coverage(const Drawing& drawing, const Fragment& fragment);

  const Work& work_;
  std::vector<uint32_t> counts_;
  bool bounded_ = true;
  ShaderOutputs outputs_;
};

}  // namespace tileproof::reference
