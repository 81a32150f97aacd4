#pragma once

#include <string>
#include <string_view>

#include "plan/frame.h"

// A frame as JSON. docs/frames.md describes the file, and docs/frame.schema.json defines it.
namespace tileproof {

inline constexpr int kFrameFormat = 1;
inline constexpr size_t kFrameFileLimitMib = 32;

// `origin` is the name of the case that it is from. An invalid frame can be written too.
std::string frame_to_json(const Frame& frame, const std::string& origin = "");
// The same for a program to read, in half the time.
std::string frame_on_one_line(const Frame& frame);
// Gives a valid frame, or throws BadInput.
Frame frame_from_json(std::string_view json);
std::string frame_schema();

}  // namespace tileproof
