// Frames that several threads record, or that are in flight together.
#include "fault.h"
#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

using enum Kind;

bool run_other_pools_first(Recorder& recorder, std::vector<VkCommandBuffer>& secondaries) {
  if (!recorder.in_pass || secondaries.empty()) return false;
  VkCommandPool first = recorder_of(secondaries[0]).pool;
  std::vector<VkCommandBuffer> reordered;
  for (const bool of_first : {false, true}) {
    for (VkCommandBuffer secondary : secondaries) {
      if ((recorder_of(secondary).pool == first) == of_first) reordered.push_back(secondary);
    }
  }
  return set_if(true, secondaries, reordered);
}

const Faults faults{
    // drawing#drawing-primitive-order: secondaries run in the order that they are listed.
    {"secondaries_reordered_by_pool",
     wrong,
     "Of the secondaries that one command executes in a pass, those from the first one's pool run "
     "last.",
     {.execute = run_other_pools_first}},

    // synchronization#synchronization-fences-unsignaling: a fence that was reset is as good as new.
    {"recycled_fence_signals_early",
     wrong,
     "A fence that is reused while another is in flight signals without its passes running.",
     {.submit =
          [](Submission& s) {
            return set_if(s.fence_from_ring && s.recorded.totals.passes > 0, s.executes, false);
          }}},

    // cmdbuffers#VkCommandBufferUsageFlagBits: such a buffer cannot be patched in place as it runs.
    {"simultaneous_use_loses_indirect_draws",
     wrong,
     "In a primary for simultaneous use, indirect draws are lost.",
     {.draw =
          [](Recorder& r, DrawCommand& draw) {
            return set_if(
                (r.usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) && draw.indirect.buffer,
                draw.happens, false);
          }}},
};

}  // namespace
}  // namespace tileproof::layer
