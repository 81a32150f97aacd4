#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tileproof {

// Something for a person to look at: 8-bit RGB, rows from the top.
struct Picture {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> rgb;

  bool operator==(const Picture&) const = default;
};

std::vector<uint8_t> encode_png(const Picture& picture);
Picture decode_png(std::span<const uint8_t> png);

}  // namespace tileproof
