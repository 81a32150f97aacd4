#pragma once

#include <string>

#include "explain/causes.h"

// causes.json, and the small frames in the folder beside it.
namespace tileproof {

// Empty unless the folder has a causes.json of ours that can be read.
std::optional<Explanation> explanation_in(const std::string& folder);
// Where a cause's small frame is kept, from the result folder. `number` counts from 1.
std::string small_frame_path(size_t number);
inline constexpr const char* kUnderWayPath = "causes/under_way.json";
// Whether such a path is one that tileproof gives.
bool is_small_frame_path(const std::string& path);

// The text that goes beside a frame file.
std::string text_path_of(const std::string& frame_path);
void remove_small_frame(const std::string& folder, const std::string& path);
// Leaves what another tool has written.
void remove_explanation(const std::string& folder);

}  // namespace tileproof
