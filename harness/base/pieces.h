#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace tileproof {

// What lies between the separators. One at the very end starts no piece.
inline std::vector<std::string_view> pieces_of(std::string_view words, char separator) {
  std::vector<std::string_view> pieces;
  while (!words.empty()) {
    pieces.push_back(words.substr(0, words.find(separator)));
    words.remove_prefix(std::min(words.size(), pieces.back().size() + 1));
  }
  return pieces;
}

}  // namespace tileproof
