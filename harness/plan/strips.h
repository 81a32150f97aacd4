#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace tileproof {

// Takes a device's images a few rows at a time, so that a large one is never whole on the host.
struct StripReader {
  int row_unit = 1;  // Each strip starts at a multiple of this.
  // A plane's strips come in order, with texels as an Image holds them. It may be empty.
  std::function<void(int plane, int first_row, std::span<const uint8_t> bytes)> take;
};

}  // namespace tileproof
