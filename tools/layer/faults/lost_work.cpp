// Work that is accepted and never done, so that memory keeps what it held.
#include <atomic>

#include "fault.h"
#include "recorder.h"

namespace tileproof::layer {
namespace {

using enum Kind;

const Faults faults{
    {"draws_nothing",
     wrong,
     "No submitted command is executed, as under Mesa's drm-shim. Fences still signal.",
     {.submit = [](Submission& s) { return set_if(true, s.executes, false); }}},

    {"resubmission_skipped",
     wrong,
     "A command buffer is executed only the first time that it is submitted.",
     {.submit =
          [](Submission& s) {
            return set_if(s.recorded.totals.submissions > 1, s.executes, false);
          }}},

    {"readback_stops",
     wrong,
     "After a process's eighth region, no copy from an image to a buffer happens.",
     {.read_back =
          [](Recorder&, Transfer<VkBufferImageCopy>& copy) {
            static std::atomic<uint64_t> regions = 0;
            return set_if(++regions > 8, copy.happens, false);
          }}},

    {"readback_skips_low_strips",
     wrong,
     "A region that starts at row 512 or later is not copied to its buffer.",
     {.read_back =
          [](Recorder&, Transfer<VkBufferImageCopy>& copy) {
            return set_if(copy.region.imageOffset.y >= 512, copy.happens, false);
          }}},
};

}  // namespace
}  // namespace tileproof::layer
