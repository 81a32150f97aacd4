#include "explore/random_frame.h"

#include "plan/probe.h"

namespace tileproof::explore {

Frame random_frame(uint32_t seed, Format depth_stencil_format) {
  Probe probe({.depth = depth_stencil_format, .samples = seed % 2 ? 4 : 1});
  probe.add_step({probe.paint(probe.triangle(seed), kOpaque)});
  probe.add_reading_step();
  return probe.frame();
}

}  // namespace tileproof::explore
