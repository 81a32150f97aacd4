#pragma once

#include "judge/judge.h"
#include "judge/second_look.h"

namespace tileproof {

// Where a generated program made the first wrong value, says which of its operations went wrong.
// The device runs a twin of the program that writes down each value on its way to that one.
Finding with_wrong_operation(Finding finding, const FailedPart& failed, Bench& bench,
                             const Recording& recording);

}  // namespace tileproof
