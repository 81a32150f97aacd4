#pragma once

#include "reference/choices.h"
#include "reference/tree/cell.h"

namespace tileproof::reference {

// What holds for a whole invocation.
struct Circumstances {
  const tree::Manner& manner;
  // Where there are some, a result that has only two values is tried with each.
  Choices* choices = nullptr;
  // Nothing is then known of a result whose only bound is our own.
  bool is_lenient = false;
};

// The arithmetic of one instruction, by Vulkan's tables of precision (spirvenv-op-prec). They do
// not cover RelaxedPrecision, where our own bound is that of half precision.
class Floats {
 public:
  Floats(const tree::Node& node, int bits, const Circumstances& circumstances);

  // As the instruction may see it: narrowed, or flushed.
  Cell operand(const Cell& x) const;
  Cell settled_operand(const Cell& x) const { return settled(operand(x)); }
  // A range that an operation gives, if it is within the type's.
  Cell result(const Cell& x) const;
  // Correctly rounded.
  Cell converted(const Cell& x) const;
  // Either neighbour, whatever the mode.
  Cell quantized(const Cell& x) const;
  Cell special(double value) const;
  double smallest() const { return smallest_; }

  Cell negated(const Cell& x) const;
  Cell add(const Cell& a, const Cell& b) const;
  Cell subtract(const Cell& a, const Cell& b) const { return add(a, negated(b)); }
  Cell multiply(const Cell& a, const Cell& b) const;
  Cell divide(const Cell& a, const Cell& b) const;
  Cell dot(Cells a, Cells b, size_t stride_of_a = 1) const;

  Cell inverse_sqrt(const Cell& x) const;
  Cell sqrt(const Cell& x) const;
  Cell exp(const Cell& x, bool is_binary) const;
  Cell log(const Cell& x, bool is_binary) const;
  Cell sine(const Cell& x, bool is_cosine) const;
  Cell atan2(const Cell& y, const Cell& x) const;

  // For a formula that a function inherits its precision from: no mode applies within it.
  Floats loosened() const;
  // Such a formula's result, which may err as far to either side.
  Cell inherited(const Cell& x) const;
  Cell by_our_own_bound(const Cell& x) const { return is_lenient_ ? Cell{} : x; }

 private:
  Cell kept_aside(Cell x, const Cell& a, const Cell& b, double ulps) const;
  Cell within_ulps(const Cell& x, double ulps, double absolute = 0) const;
  Cell either_neighbour(const Cell& x) const;
  bool is_half() const { return digits_ == 11; }

  bool is_relaxed_;
  int digits_;
  double smallest_;
  double largest_;
  tree::FloatControl control_;
  bool keeps_specials_;
  bool is_precise_;
  bool is_lenient_;
  Choices* choices_;
};

}  // namespace tileproof::reference
