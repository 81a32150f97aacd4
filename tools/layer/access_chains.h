// Where a pointer leads, and edits of the indices on its way.
#pragma once

#include "spirv_module.h"

namespace tileproof::layer {

// One index of an access chain.
struct ChainStep {
  size_t operand = 0;
  Instruction container;  // The type that it indexes.
  uint32_t length = 0;    // 0 for a structure, and for a length that is not a plain constant.
  uint32_t index = 0;     // `absent` if it is computed.
};

std::vector<ChainStep> steps_of(const Shader& shader, const Instruction& chain);  // Or none.
uint32_t length_of(const Shader& shader, const Instruction& container);
Instruction root_of(const Shader& shader, Id pointer);  // A variable or a parameter.
// StorageBuffer also for the older form, a Uniform BufferBlock.
spv::StorageClass storage_of(const Shader& shader, Id pointer);

// Keeps a chain's computed indices `margin` elements short of the last.
bool clamp_indices(Code& code, Instruction& chain, uint32_t margin);

}  // namespace tileproof::layer
