#pragma once

#include <map>
#include <string>

#include "plan/frame.h"

namespace tileproof {

// Adds what a frame uses to what a case's earlier frames do. docs/results.md lists the names.
void add_traits(const Frame& frame, std::map<std::string, std::string>& traits);

// The frame's own plan, and those that its claims render.
std::vector<const Plan*> plans_of(const Frame& frame);

}  // namespace tileproof
