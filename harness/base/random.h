#pragma once

#include <cstdint>
#include <vector>

namespace tileproof {

// The integer hash behind every pattern and seeded choice. Changing it renames every seed.
constexpr uint32_t scramble(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x45d9f3bU;
  x = (x ^ (x >> 16)) * 0x45d9f3bU;
  return x ^ (x >> 16);
}

// The same numbers on every platform, which the standard distributions do not promise.
class Random {
 public:
  explicit Random(uint32_t seed) : state_(scramble(seed + 1)) {}

  uint32_t next() { return scramble(state_ += 0x9e3779b1U); }
  int below(std::size_t limit) { return static_cast<int>(next() % limit); }
  double between(double low, double high) { return low + (high - low) * (next() / 4294967296.0); }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  uint32_t state_;
};

}  // namespace tileproof
