#pragma once

#include "run/result_folder.h"

namespace tileproof {

struct Agenda {
  std::vector<size_t> cases;  // Those still to run, as indices into the suite.
  // One case at a time, each announced on the disk first: for a driver that may stop the machine.
  bool careful = false;
  std::optional<size_t> stopped_the_machine;  // That case is a crash, and does not run again.
  // By now(). Cases that could not be done by then do not begin, and are no longer selected.
  std::optional<double> deadline;
  bool follows_another = false;  // In this process, so the run has begun.
};

// Runs the agenda in worker processes, in each mode of rendering, and keeps `results` and the
// folder up to date. Throws only before the run begins, which is when the device first opens.
void supervise(const Suite& suite, const RunOptions& options, const Agenda& agenda,
               ResultFolder& folder, Results& results);

}  // namespace tileproof
