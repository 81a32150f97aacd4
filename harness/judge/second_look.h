#pragma once

#include "judge/expectations.h"

namespace tileproof {

// A part whose comparison failed, and all that went into that.
struct FailedPart {
  const Plan& plan;
  const Part& part;
  std::vector<reference::Contents> before;
  Outlook outlook;
  const Comparison& comparison;
  const Expectation& expectation;
  const Images& actual;
};

// Blames the specification only for a value that no reading of it allows. A finding whose values
// break only a bound of ours gets basis `contract`, and an average of encoded sRGB becomes a
// warning.
Finding after_second_look(Finding finding, const FailedPart& failed);

}  // namespace tileproof
