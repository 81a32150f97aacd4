#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What values.json holds. `value_window` in docs/results.schema.json defines each member.
namespace tileproof {

// The values that made a failure's pixels wrong, with what was allowed.
struct WrongValues {
  struct Lane {
    std::string name;
    std::vector<std::string> labels;
    int exponent_bits = 0;  // Both are 0 unless its codes are floats.
    int mantissa_bits = 0;

    bool operator==(const Lane&) const = default;
  };
  struct Block {
    size_t first_pixel = 0;
    size_t last_pixel = 0;
    size_t size = 0;  // Of the data, once inflated.
    std::string data;

    bool operator==(const Block&) const = default;
  };
  int samples = 1;
  std::vector<Lane> lanes;
  std::vector<Block> blocks;  // The most needed first, so that a reader may leave out the last.

  bool operator==(const WrongValues&) const = default;
};

// Decoded values in a small window around a failure's first wrong pixel, and the wrong ones of the
// whole picture.
struct ValueWindow {
  struct Lane {
    std::string name;
    std::vector<std::string> labels;  // Names of the values 0, 1, 2…, where they have names.
    std::vector<double> expected;     // Row by row. NaN where there is no value.
    std::vector<double> actual;
  };
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  std::vector<Lane> lanes;
  int sample = 0;  // That the window and the pictures show.
  WrongValues wrong;
};

}  // namespace tileproof
