#pragma once

#include <cmath>
#include <span>

#include "program/tree/tree.h"

namespace tileproof::reference {

// One scalar of a running program. One that is not known may be anything: SPIR-V gives it no
// value, or more than one that no range describes.
//
// A compiler may regroup sums and products (spirvenv-evaluation-expressions). So their rounding is
// kept aside until something else needs the result: in any grouping it is at most `slack` times
// `weight`, and none at all while that weight is a small enough multiple of the grain.
struct Cell {
  double value = 0;
  double low = 0;  // These two leave out the rounding that is kept aside.
  double high = 0;
  double weight = 0;     // What it would be if every term were positive.
  float slack = 0;       // The relative errors of its operations, added up.
  uint32_t bits = 0;     // Of anything but a float.
  uint32_t subject = 0;  // In a trace, the step after the last subject that it comes from.
  int16_t grain = 0;     // Every term is a multiple of 2 to this power.
  uint8_t digits = 0;    // Of the least precise of its operations; 0 if none is kept aside.
  uint8_t operations = 0;
  bool is_known = false;
  bool has_known_sign = false;  // If it is zero.

  static Cell of_bits(uint32_t bits) { return {.bits = bits, .is_known = true}; }
  static Cell exactly(double value, bool has_known_sign = false);
  static Cell between(double value, double low, double high);

  bool is_finite() const { return is_known && std::isfinite(value); }
  // These three are for one that is settled.
  bool is_exact() const { return is_known && !(low < high); }
  double magnitude() const { return std::max(-low, high); }
  Cell widened(double error) const {
    return is_known ? between(value, low - error, high + error) : Cell{};
  }
};

using Cells = std::span<const Cell>;

// With its rounding in its range.
Cell settled(const Cell& x);
// The least range that holds both.
Cell hull_of(const Cell& likely, const Cell& other);

// To a float with this many binary digits, denormals included. The direction is -1, 0 or 1.
double rounded_to(int digits, double x, int direction);

// NaN and infinity are known only under a control that keeps them.
Cell cell_of(const tree::Type& scalar, uint32_t word, const tree::Manner& manner);
// As a cell of bits, which is not known unless there is only one pattern.
Cell bits_of(const tree::Type& scalar, const Cell& x);

}  // namespace tileproof::reference
