#pragma once

#include <string>

#include "plan/plan.h"

// The phrases of frame_text.
namespace tileproof {

std::string text_of(Size size);
std::string text_of(const Rect& area);
// Such as "(0, 0.5, 1)".
std::string numbers_text(std::span<const double> numbers);

// Its textures and its buffer.
std::vector<std::string> resources_text(const Plan& plan, const Invocation& invocation);
// What differs from a draw that writes all of its outputs, with no test.
std::vector<std::string> unusual_state_text(const Plan& plan, const Draw& draw);
std::string mesh_text(const Mesh& mesh);

}  // namespace tileproof
