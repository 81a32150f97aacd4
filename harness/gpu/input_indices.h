#pragma once

#include <span>

#include "plan/plan.h"

// A plan and its programs number a step's inputs by slot, with gaps, and put depth after the last.
// A device is given indices without the gaps, so that N inputs need a limit of N.
namespace tileproof::gpu {

// The view at each input attachment index. Drivers get gaps wrong, so a step that reorders its
// inputs keeps them, as kUnused, while that needs no more indices than every device has.
std::vector<int> views_by_input_index(const Plan& plan, const Pass& pass, const Step& step);
// The slot that each of those indices stands for.
std::vector<uint32_t> slots_by_input_index(const Pass& pass, const Step& step);

// A module whose InputAttachmentIndex decorations give indices in place of slots.
std::vector<uint32_t> with_input_indices(std::span<const uint32_t> spirv,
                                         std::span<const uint32_t> slots_by_index);

}  // namespace tileproof::gpu
