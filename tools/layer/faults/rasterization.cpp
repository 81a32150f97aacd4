// Which pixels a primitive covers, and what it interpolates there.
#include "fault.h"
#include "recorder.h"
#include "rects.h"

namespace tileproof::layer {
namespace {

using enum Kind;

bool mirror_scissor(State& state) {
  const VkViewport& viewport = state.viewport;
  if (viewport.height >= 0) return false;
  const int top = static_cast<int>(viewport.y + viewport.height);
  const int bottom = static_cast<int>(viewport.y);
  VkRect2D& scissor = state.scissor;
  const bool inside = scissor.offset.y >= top && bottom_of(scissor) <= bottom;
  return set_if(inside, scissor.offset.y, std::max(top + bottom - bottom_of(scissor), 0));
}

const Faults faults{
    // fragops#fragops-scissor: it is in framebuffer coordinates.
    {"flipped_viewport_mirrors_scissor",
     wrong,
     "A viewport of negative height turns a scissor within it upside down too.",
     {.state = mirror_scissor}},
};

}  // namespace
}  // namespace tileproof::layer
