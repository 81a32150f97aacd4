#pragma once

#include <cstdint>
#include <vector>

namespace tileproof::explore {

// Some of the frames of an exploration, which are numbered from 0.
struct Deal {
  uint64_t first = 0;
  uint64_t step = 1;
  size_t count = 0;
};

// A seed for each, and none that a frame of another number could get. Of a frame's siblings it
// takes the one with the most pairs of choices that those before it lack.
std::vector<uint32_t> seeds_of(uint32_t exploration, const Deal& deal);

}  // namespace tileproof::explore
