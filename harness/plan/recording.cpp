#include "plan/recording.h"

#include <algorithm>

namespace tileproof {

NamedAspects Recording::aspects_to_name() const {
  return named_aspects.value_or(ways == Ways{} ? NamedAspects::first : NamedAspects::all);
}

bool Recording::keeps_apart(const std::string& step) const {
  return std::ranges::count(unmerged_steps, step) > 0;
}

bool Recording::leaves_gaps_in(const std::string& step) const {
  return std::ranges::count(steps_with_location_gaps, step) > 0;
}

}  // namespace tileproof
