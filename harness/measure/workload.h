#pragma once

#include <array>
#include <functional>

#include "plan/frame.h"

namespace tileproof::measure {

// Gates match times by this and a workload's id. It goes up whenever the work behind an id changes.
inline constexpr int kFrameSet = 2;

// No larger than the least --size, and a multiple of the period of a discard's holes.
inline constexpr Size kCell{48, 48};

struct TimedPicture {
  Frame frame;  // One cell, which repeats over the screen.
  // If set, the device draws this in place of the first step's mesh. It gives the same picture, by
  // triangles that need not keep to a cell.
  std::function<Mesh()> triangles;
};

// A frame to be timed.
struct Workload {
  // Such as cost/fetch/subpass. Those that differ only in the last word take turns.
  std::string id;
  // They alternate, since Mali does not store a tile that is the same as before. They have the same
  // images, pipelines and work, and differ in every tile that is stored.
  std::array<TimedPicture, 2> pictures;
  std::string obstacle;  // Why no device can render it.

  const Plan& cell() const { return pictures[0].frame.plan; }
  Path path() const { return pictures[0].frame.path; }
  std::string family() const { return id.substr(0, id.rfind('/')); }
};

}  // namespace tileproof::measure
