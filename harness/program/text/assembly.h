#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace tileproof {

// SPIR-V assembly, from which `spirv-as --preserve-numeric-ids` gives the same instructions.
// The words must look like SPIR-V. One that the grammar lacks is written as a number.
std::string assembly_of(std::span<const uint32_t> module);

}  // namespace tileproof
