#pragma once

#include "judge/judge.h"

namespace tileproof {

// Renders the claim's transient twins, puts the G-buffer together from what they show, and compares
// it with the one that the frame stored.
Finding keeps_bits_on_chip(const Frame& frame, const KeepsBitsOnChip& claim, const Staged& staged,
                           Bench& bench);

}  // namespace tileproof
