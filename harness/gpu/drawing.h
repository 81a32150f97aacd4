#pragma once

#include "gpu/arguments.h"
#include "gpu/supplies.h"
#include "gpu/validation.h"

namespace tileproof::gpu {

// Layer 1.4.341 loses what vkCmdPushDescriptorSetWithTemplate2 binds.
KnownFalseAlarm minding_lost_descriptors(const Ways& ways);

// Binds and sets what the command buffer lacks for a draw, and draws.
void record_draw(Encoder& encoder, const Draw& draw, const FrameJob::Prepared& prepared,
                 const DeviceMesh& mesh, const Arguments& arguments);

// Leaves the dispatch itself to the caller.
void bind_for_dispatch(Encoder& encoder, const Pipeline& pipeline, const Invocation& invocation,
                       const Arguments& arguments);

// The workgroups that cover so many pixels. Those of the suite's own programs are 8 by 8.
constexpr uint32_t groups_over(int pixels) { return (pixels + 7) / 8; }

}  // namespace tileproof::gpu
