#pragma once

#include "plan/frame.h"

namespace tileproof::measure {

// A frame to be timed. Its id is a promise: gates match times by it, so it must keep its work.
struct Workload {
  std::string
      id;  // Such as cost/fetch/subpass. Those that differ only in the last word take turns.
  Frame frame;
  std::string obstacle;  // Why no device can render it.

  std::string family() const { return id.substr(0, id.rfind('/')); }
};

}  // namespace tileproof::measure
