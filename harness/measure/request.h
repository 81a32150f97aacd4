#pragma once

#include <optional>
#include <string>

#include "plan/geometry.h"

namespace tileproof::measure {

// The game that the ledger is drawn up for.
struct LedgerTerms {
  Size size{1920, 1080};
  Size tile{16, 16};
  double frame_rate = 60;
  std::optional<double> bandwidth;  // GB/s.
};

// How much is timed. It never adapts to the speed that it finds, or two files would not compare.
struct Pace {
  Size size;
  int frames_per_sample = 1;
  int rounds = 0;
};
// A phone's screen, for about 3,400 frames in all.
inline constexpr Pace kOnGpu{{2400, 1080}, 2, 30};
// A sample that is shorter than the scheduler's turn often escapes the host's other work.
inline constexpr Pace kOnCpu{{128, 128}, 1, 30};

struct Request {
  std::optional<std::string> device;
  bool validate = false;
  std::string only;  // budget, cost, or empty for both.
  std::optional<Size> size;
  std::optional<int> frames_per_sample;
  std::optional<int> rounds;
  std::optional<double> frame_cap;
  LedgerTerms ledger;
};

}  // namespace tileproof::measure
