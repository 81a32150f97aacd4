#pragma once

#include "explain/inquiry.h"

namespace tileproof::explain {

// Makes a failing frame simpler for as long as it fails in the same way. If the time runs out,
// `frame` is as far as it has come.
void shrink(Frame& frame, Inquiry& inquiry);

// Each list holds ways of making the frame simpler, any of which can be made together.
using Reduction = std::function<std::vector<Edit>(const Frame&)>;
// Those that take whole parts away, and those that only pay once little is left.
const std::vector<Reduction>& coarse_reductions();
const std::vector<Reduction>& fine_reductions();
// Those that make room for no other, and only make the frame easier to read.
const std::vector<Reduction>& last_reductions();

// The frames that may show the same failure with no claim, or with only one; the simplest first.
std::vector<Edit> ways_to_drop_claims(const Frame& frame);

}  // namespace tileproof::explain
