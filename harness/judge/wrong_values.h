#pragma once

#include <span>

#include "judge/lanes.h"
#include "judge/value_window.h"

namespace tileproof {

// One lane of one sample, outside its range.
struct WrongValue {
  size_t pixel = 0;
  int sample = 0;
  int lane = 0;
  int64_t low = 0;  // These three as `logged` gives them.
  int64_t high = 0;
  int64_t actual = 0;
  bool is_legal_rounding = false;
  bool has_other_outcomes = false;  // The range is that of the nearest of them.

  // How many codes it lies outside its range.
  int64_t excess(const Channel& channel) const;
};

// The code, with its sign if it is SNORM. Unlike values, codes tell zeros and NaNs apart.
int64_t logged(const Channel& channel, uint32_t code);

// Packs a comparison's wrong values as they are found. Each pixel's most telling one has a budget
// apart from its others, so that a large frame loses detail before it loses pixels.
class WrongValueLog {
 public:
  static constexpr size_t kLeadingBytes = size_t{1024} * 1024;
  static constexpr size_t kOtherBytes = size_t{256} * 1024;

  // All those of one pixel. Pixels come in order.
  void add(std::span<const WrongValue> values);
  // `named` are those of the pixel that the finding names, which no budget cuts.
  WrongValues finish(std::span<const Lane> lanes, int samples, std::span<const WrongValue> named);

 private:
  struct Entry {
    WrongValue value;
    size_t values_at_pixel = 0;
  };
  struct Tier {
    size_t room = 0;
    std::vector<Entry> pending;
    std::vector<WrongValues::Block> blocks;

    void add(const Entry& entry);
    void pack();
  };

  Tier leading_{kLeadingBytes};
  Tier others_{kOtherBytes};
};

}  // namespace tileproof
