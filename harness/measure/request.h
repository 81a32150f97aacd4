#pragma once

#include <optional>
#include <string>

#include "model/geometry.h"

namespace tileproof::measure {

// The game that the ledger is drawn up for.
struct LedgerTerms {
  Size size{1920, 1080};
  Size tile{16, 16};
  double frame_rate = 60;
  std::optional<double> bandwidth;  // GB/s.
};

struct Request {
  std::optional<std::string> device;
  bool validate = false;
  std::string only;  // budget, cost, or empty for both.
  Size size{256, 256};
  std::optional<int> rounds;
  std::optional<double> frame_cap;
  LedgerTerms ledger;
};

}  // namespace tileproof::measure
