#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tileproof::reference {

// Decisions that Vulkan leaves open at one sample, such as which side of an edge it lies on. The
// sample is computed again for each combination, the likeliest first.
class Choices {
 public:
  // Decisions with the same nonzero key go the same way: two triangles share their common edge.
  bool choose(bool likely, uint64_t key = 0) {
    for (size_t i = 0; key != 0 && i < cursor_; ++i) {
      if (made_[i].key == key) return made_[i].answer;
    }
    if (cursor_ == made_.size()) made_.push_back({key, likely, false});
    return made_[cursor_++].answer;
  }

  // Moves to the next combination, if there is one.
  bool next() {
    cursor_ = 0;
    while (!made_.empty() && made_.back().reversed) made_.pop_back();
    if (made_.empty()) return false;
    made_.back().answer = !made_.back().answer;
    made_.back().reversed = true;
    return true;
  }

  void reset() {
    made_.clear();
    cursor_ = 0;
  }

 private:
  struct Decision {
    uint64_t key;
    bool answer;
    bool reversed;
  };
  std::vector<Decision> made_;
  size_t cursor_ = 0;
};

}  // namespace tileproof::reference
