// A built-in case's frames, by its name.
#pragma once

#include <algorithm>

#include "judge/suite.h"
#include "judge/trial.h"

namespace tileproof {

inline Trial trial_of(const std::string& name) {
  static const Suite suite;
  const auto found = std::ranges::find(suite.cases(), name, &CaseInfo::name);
  return suite.trial(found - suite.cases().begin(), {});
}

}  // namespace tileproof
