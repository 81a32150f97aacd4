#pragma once

#include "run/results.h"

namespace tileproof {

// Gives the record of a crash or hang the traits and the frame file that its worker could not.
// The work is done in a child, so a bug in the suite costs only these two.
void hold_post_mortem(const Suite& suite, size_t case_index, const DeviceInfo& device,
                      const RunOptions& options, CaseRecord& record);

// A driver that breaks down with a layout by its own fault may do so in any frame, so the like in
// a frame with the engine's functions says nothing of them.
void clear_engine_of_the_drivers_breakdowns(const Suite& suite, Results& results);

}  // namespace tileproof
