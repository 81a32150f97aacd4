// A driver's record of what it has already sent to the hardware goes out of date.
#include <array>
#include <bit>

#include "fault.h"
#include "recorder.h"

namespace tileproof::layer {
namespace {

using enum Kind;

template <class Plain>
bool keep_old(Plain& now, const Plain& old) {
  using Bits = std::array<char, sizeof now>;
  if (std::bit_cast<Bits>(now) == std::bit_cast<Bits>(old)) return false;
  now = old;
  return true;
}

bool keep_depth_bias(Recorder& recorder, DrawCommand& draw) {
  return draw.state.depth_bias_enable && recorder.pipeline->colours == 0 &&
         recorder.last.pipeline < recorder.last.draw &&
         keep_old(draw.state.depth_bias, recorder.last_drawn_state.depth_bias);
}

bool keep_last_secondarys_viewport(Recorder& recorder, DrawCommand& draw) {
  return recorder.secondary && recorder.of_subpass.draws > 0 &&
         recorder.last.draw < recorder.last.secondary &&
         recorder.pipeline->dynamic_states.has_viewport() &&
         keep_old(draw.state.viewport, recorder.last_drawn_state.viewport);
}

const Faults faults{
    // primsrast#primsrast-depthbias: shadow cascades share a pipeline, and each has its own bias.
    {"depth_bias_change_late",
     wrong,
     "Without colour attachments, a new dynamic depth bias comes a draw late if the pipeline "
     "stays.",
     {.draw = keep_depth_bias}},

    // cmdbuffers#commandbuffers-secondary: each sets its own state.
    {"secondary_starts_with_last_viewport",
     wrong,
     "A secondary's first draw keeps the dynamic viewport of the subpass's draw before it.",
     {.draw = keep_last_secondarys_viewport}},

    // cmdbuffers#commandbuffers-lifecycle: a reset leaves nothing bound.
    {"reset_remembers_pipeline",
     wrong,
     "A primary that is recorded again draws nothing while it starts with the pipeline that it "
     "ended with.",
     {.draw =
          [](Recorder& r, DrawCommand& draw) {
            return set_if(r.serial_before_reset != 0, draw.happens, false);
          }}},
};

}  // namespace
}  // namespace tileproof::layer
