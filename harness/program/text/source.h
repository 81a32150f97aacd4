#pragma once

#include <string>

#include "program/program.h"

namespace tileproof {

// A program's tree as source in the manner of GLSL, for reading and not for compiling. An operation
// that GLSL has no word for keeps SPIR-V's. Empty for a program that has no tree.
std::string source_of(const Program& program);

}  // namespace tileproof
