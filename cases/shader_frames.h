#pragma once

#include "plan/probe.h"

// Frames of one empty step, for a case to add its generated draws to.
namespace tileproof {

inline constexpr Size kStageSize{32, 32};

inline Frame empty_frame(std::vector<Format> formats, int samples = 1,
                         std::optional<Format> depth = {}) {
  Probe probe({std::move(formats), depth, samples, kStageSize});
  probe.add_step({});
  return probe.frame();
}

// Not every device has 32-bit floats with several samples.
inline Frame frame_of_floats(int samples = 1) {
  return empty_frame({samples == 1 ? Format::R32G32B32A32_SFLOAT : Format::R16G16B16A16_SFLOAT},
                     samples);
}

}  // namespace tileproof
