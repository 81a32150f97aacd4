// Walks the instructions of a SPIR-V module.
#pragma once

#include <cstdint>
#include <span>

namespace tileproof {

inline constexpr size_t kSpirvHeaderWords = 5;

// A range of each instruction's words. The module must be empty or have passed looks_like_spirv, as
// those of a program have, so that each instruction is whole.
template <class Word>
class InstructionsOf {
 public:
  explicit InstructionsOf(std::span<Word> module)
      : rest_(module.empty() ? module : module.subspan(kSpirvHeaderWords)) {}

  struct End {};
  InstructionsOf begin() const { return *this; }
  End end() const { return {}; }
  bool operator==(End) const { return rest_.empty(); }
  std::span<Word> operator*() const { return rest_.first(rest_[0] >> 16); }
  void operator++() { rest_ = rest_.subspan(rest_[0] >> 16); }

 private:
  std::span<Word> rest_;
};

}  // namespace tileproof
