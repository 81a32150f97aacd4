// Work that is accepted, and whose results never reach the host.
#include <atomic>
#include <cstring>

#include "fault.h"
#include "recorder.h"

namespace tileproof::layer {
namespace {

using enum Kind;

// A texel has at least one byte, so this stays within the region's first row.
bool spoil_fiftieth_region(Recorder& recorder, const Transfer<VkBufferImageCopy>& copy) {
  static std::atomic<uint64_t> regions = 0;
  if (++regions % 50 != 0) return false;
  const VkBufferCopy bytes{0, copy.region.bufferOffset, copy.region.imageExtent.width};
  const HostBuffer junk = recorder.host_buffer(bytes.size);
  std::memset(junk.words, 0xA5, bytes.size);
  recorder.wait_for_all();
  recorder.device.CmdCopyBuffer(recorder.commands, junk.handle, copy.to_buffer, 1, &bytes);
  return true;
}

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

    {"rare_readback_corruption",
     wrong,
     "Every 50th region that a process copies from an image to a buffer starts with junk.",
     {.after_read_back = spoil_fiftieth_region}},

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
