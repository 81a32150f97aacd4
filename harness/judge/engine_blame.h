#pragma once

#include "deferred/layout.h"
#include "judge/judge.h"

namespace tileproof {

// For the failure of a frame that runs an engine's own functions, whose twin with generated ones
// has passed. Unless the failure proves to come and go, this blames the layout, and says which
// function and fields are wrong. It renders more to find out. A saved frame has no twin, and nor
// has one from a bundle of format 1. Those are compared with their own plainest rendering.
void blame_engine(const Frame& frame, const Frame* twin, const Layout& layout, Bench& bench,
                  CaseResult& result);

}  // namespace tileproof
