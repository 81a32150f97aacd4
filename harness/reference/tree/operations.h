#pragma once

#include "reference/tree/floats.h"

// What each operation on values gives.
namespace tileproof::reference {

struct Computation {
  const tree::Tree& tree;
  const tree::Node& node;
  const Circumstances& circumstances;
  std::span<const Cells> operands;
  // Modf and Frexp have what they store as a second half, as their other forms do.
  std::span<Cell> result;

  const tree::Type& type_of(size_t operand) const { return tree[node.inputs[operand]].type; }
  // A scalar stands for each lane.
  const Cell& lane(size_t operand, size_t index) const {
    const Cells cells = operands[std::min(operand, operands.size() - 1)];
    return cells[index < cells.size() ? index : 0];
  }
};

// For any operation that needs nothing but its operands.
void compute(const Computation& work);

void compute_integers(const Computation& work);
void compute_floats(const Computation& work);
// Those on whole vectors and matrices.
void compute_geometry(const Computation& work);

uint32_t atomic_result(tree::Op op, uint32_t stored, uint32_t value);
// What RelaxedPrecision leaves of a value that is only held or moved.
void narrow(const tree::Type& type, const Circumstances& circumstances, std::span<Cell> cells);

}  // namespace tileproof::reference
