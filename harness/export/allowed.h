#pragma once

#include "plan/frame.h"
#include "reference/expected.h"

namespace tileproof::exporting {

// What any device may give for a whole rendering. The judge starts each part from what one device
// held before it; here each starts from all that the parts before it allow.
struct Allowed {
  // By plane, and empty for one that is not read back. Each channel has one range of codes.
  std::vector<ExpectedImage> planes;
  std::vector<SampleCount> counts;  // By query.

  // The ranks of the least and the most code. None if it may hold anything.
  std::optional<std::array<int64_t, 2>> range_of(int plane, size_t texel, int channel) const;
};

// `by_contract` also asks for what an engine counts on and Vulkan does not promise: that a resolve
// averages, and that packed bits are stored exactly.
Allowed allowed_in(const Frame& rendering, bool by_contract);

}  // namespace tileproof::exporting
