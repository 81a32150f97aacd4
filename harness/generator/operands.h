#pragma once

#include "generator/row.h"

namespace tileproof::programs {

// A word for each scalar of each operand.
using Tuple = std::vector<std::vector<uint32_t>>;

struct Sampled {
  Type result;
  std::vector<Tuple> tuples;  // Empty if none could be found.
};

// Draws operands, and keeps those for which the reference finds a defined result with a narrow
// range. That is what keeps a row free of undefined behaviour. Each edge value is tried in each
// operand, as far as the count allows.
Sampled sample_operands(const Row& row, ShaderStage stage, const Manner& manner, size_t count,
                        Random& random);

}  // namespace tileproof::programs
