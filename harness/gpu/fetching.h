#pragma once

#include <optional>

namespace tileproof::gpu {

// How to read images back with fewer calls and less code than usual, for an exported program.
struct Fetching {
  // A shader that reads back an image of one strip hands over its values as they are.
  bool is_plain = false;
  std::optional<int> only_plane;
};

}  // namespace tileproof::gpu
