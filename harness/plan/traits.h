#pragma once

#include <map>
#include <string>

#include "plan/frame.h"

namespace tileproof {

// From here on a target is as large as a phone's screen.
inline constexpr size_t kLargePixels = size_t{1} << 20;

// Whether a frame's transient twins make it `transient`.
enum class Twins { counted, left_out };

// Adds what a frame uses to what a case's earlier frames do. docs/results.md lists the names.
void add_traits(const Frame& frame, std::map<std::string, std::string>& traits,
                Twins twins = Twins::counted);

// The frame's own plan, and those that its claims render.
std::vector<const Plan*> plans_of(const Frame& frame);

}  // namespace tileproof
