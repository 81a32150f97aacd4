#include "explore/seeds.h"

#include <array>

#include "base/random.h"
#include "explore/recipe.h"

namespace tileproof::explore {
namespace {

class TriedPairs {
 public:
  size_t new_in(const std::vector<int>& choices) const {
    size_t count = 0;
    for (const int one : choices) {
      for (const int other : choices) count += !tried_[one][other];
    }
    return count;
  }

  void add(const std::vector<int>& choices) {
    for (const int one : choices) {
      for (const int other : choices) tried_[one].set(other);
    }
  }

 private:
  std::array<std::bitset<Recipe::kChoices>, Recipe::kChoices> tried_;
};

}  // namespace

std::vector<uint32_t> seeds_of(uint32_t exploration, const Deal& deal) {
  TriedPairs tried;
  std::vector<uint32_t> seeds;
  for (uint64_t number = deal.first; seeds.size() < deal.count; number += deal.step) {
    const auto family = static_cast<uint32_t>((scramble(exploration) + number) % kSiblingStep);
    uint32_t best = family;
    size_t most = 0;
    for (uint32_t sibling = 0; sibling < kSiblings; ++sibling) {
      const uint32_t seed = family + sibling * kSiblingStep;
      const size_t count = tried.new_in(recipe_of(seed).choices());
      if (count > most) best = seed;
      most = std::max(most, count);
    }
    tried.add(recipe_of(best).choices());
    seeds.push_back(best);
  }
  return seeds;
}

}  // namespace tileproof::explore
