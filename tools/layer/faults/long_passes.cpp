// What goes wrong only once a pass has many draws, whatever its size.
#include "fault.h"
#include "saved_contents.h"

namespace tileproof::layer {
namespace {

using enum Kind;

// A flush in mid-pass must store and reload even what the pass itself would not keep.
bool flush_without_depth(Recorder& recorder, DrawCommand& draw) {
  PassTotals& so_far = recorder.of_pass;
  if (so_far.draws < 100 || so_far.flushed || !draw.state.writes_depth() ||
      recorder.subpass().depth == unused) {
    return false;
  }
  so_far.flushed = true;
  const Attachment& depth = recorder.pass.attachments[recorder.subpass().depth];
  if (!(depth.surface.aspects & VK_IMAGE_ASPECT_DEPTH_BIT) || !clears(depth) || stores(depth))
    return false;
  recorder.clear_depth(depth.clear.depthStencil.depth);
  return true;
}

bool keep_last_state(Recorder& recorder, DrawCommand& draw) {
  const BoundPipeline* last = recorder.of_subpass.last_drawn;
  return recorder.of_pass.binds > 128 && last && last != recorder.pipeline &&
         last->interface_hash == recorder.pipeline->interface_hash &&
         recorder.divert(draw, recorder.pass.area, last->handle);
}

const Faults faults{
    {"draw_dropped_late",
     wrong,
     "A pass loses its 192nd draw, and every 64th after it.",
     {.draw =
          [](Recorder& r, DrawCommand& draw) {
            const uint32_t number = r.of_pass.draws + 1;
            return set_if(number >= 192 && number % 64 == 0, draw.happens, false);
          }}},

    {"flush_loses_unstored_depth",
     wrong,
     "After 100 draws the parameter buffer is flushed, and depth that is not stored is cleared "
     "again.",
     {.draw = flush_without_depth}},

    {"state_change_missed_late",
     wrong,
     "After 128 binds in a pass, one that keeps the shaders takes effect a draw late.",
     {.draw = keep_last_state}},

    {"constants_missed_late",
     wrong,
     "Every 128th vkCmdPushConstants of a pass is lost.",
     {.push_constants =
          [](Recorder& r, ConstantPush& push) {
            return set_if(r.in_pass && r.of_pass.pushes % 128 == 0, push.happens, false);
          }}},
};

}  // namespace
}  // namespace tileproof::layer
