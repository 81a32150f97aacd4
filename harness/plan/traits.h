#pragma once

#include <map>
#include <string>

#include "plan/frame.h"

namespace tileproof {

// The size of its first image that is about as large as a phone's screen, if it has one.
std::optional<Size> large_size_in(const Plan& plan);

inline constexpr size_t kManyDraws = 200;

// A step that does not use it lies between two that do.
bool is_preserved(const Plan& plan, const Pass& pass, int view);

// Whether it is a draw that reads its own target, with primitives that may cover one sample.
bool is_overlapping_self_read(const Plan& plan, const Pass& pass, const Step& step,
                              const Command& command);

// Whether a frame's transient twins make it `transient`.
enum class Twins { counted, left_out };

// Adds what a frame uses to what a case's earlier frames do. docs/results.md lists the names.
void add_traits(const Frame& frame, std::map<std::string, std::string>& traits,
                Twins twins = Twins::counted);

// The frame's own plan, and those that its claims render.
std::vector<const Plan*> plans_of(const Frame& frame);

}  // namespace tileproof
