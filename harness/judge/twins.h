#pragma once

#include "plan/plan.h"

// Plans that the judge renders in a plan's place, to see what that one would not let it.
namespace tileproof {

// Up to a step of one of its operations, with the steps counted over all passes. Later steps of
// that pass stay, without their commands, so that the render pass and its pipelines are the same.
Plan truncated(Plan plan, size_t last_operation, size_t end_step);

// With nothing transient or discarded.
Plan with_everything_stored(Plan plan);

// A pass that multisamples on chip draws to new multisampled images instead, and resolves them.
Plan with_samples_in_memory(Plan plan);

// With these views' images as 32-bit floats.
Plan with_floats_in(Plan plan, const std::vector<int>& views);

}  // namespace tileproof
