#pragma once

#include <string>

#include "plan/frame.h"

namespace tileproof {

// An outline of a valid frame for people, of about 400 lines at most: what is drawn, and then the
// text of its programs. That of an engine's own shaders is withheld.
std::string frame_text(const Frame& frame);
// The same with no programs.
std::string outline_of(const Frame& frame);

bool holds_engine_shaders(const Frame& frame);
// Each once, in the order of their first use.
std::vector<Program> programs_of(const Plan& plan);

}  // namespace tileproof
