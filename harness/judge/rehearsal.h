#pragma once

#include "judge/judge.h"

namespace tileproof {

// Asks of a device all that judging a valid frame would if it passed, and looks at no answer.
void rehearse(const Frame& frame, Bench& bench);

}  // namespace tileproof
