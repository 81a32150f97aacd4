// Occlusion queries and their results.
#include "fault.h"
#include "recorder.h"

namespace tileproof::layer {
namespace {

using enum Kind;

bool leaves_no_trace(const Recorder& recorder, const State& state) {
  for (uint32_t i = 0; i < recorder.pipeline->colours; ++i) {
    if (state.write_masks[i] && (recorder.pipeline->written_colours >> i & 1)) return false;
  }
  return !state.writes_depth() && !state.stencil_test;
}

const Faults faults{
    {"query_skips_invisible_draws",
     wrong,
     "A draw that writes nothing is dropped, although a query is counting its samples.",
     {.draw =
          [](Recorder& r, DrawCommand& draw) {
            return set_if(r.query && leaves_no_trace(r, draw.state), draw.happens, false);
          }}},

    {"precise_query_is_boolean",
     wrong,
     "vkGetQueryPoolResults gives 1 for any precise query that counted samples.",
     {.query_result =
          [](const OcclusionQuery& query, uint64_t& samples) {
            return set_if((query.flags & VK_QUERY_CONTROL_PRECISE_BIT) && samples > 0, samples, 1);
          }}},

    {"query_copy_writes_32_bits",
     wrong,
     "vkCmdCopyQueryPoolResults leaves the upper half of a 64-bit result as it was.",
     {.copy_queries =
          [](Recorder&, QueryCopy& copy) {
            return set_if(true, copy.flags, copy.flags & ~VK_QUERY_RESULT_64_BIT);
          }}},
};

}  // namespace
}  // namespace tileproof::layer
