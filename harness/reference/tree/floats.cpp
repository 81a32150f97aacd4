#include "reference/tree/floats.h"

#include <numbers>

#include "reference/real.h"

namespace tileproof::reference {
namespace {

using tree::FloatControl;
using tree::Op;

constexpr double kLargestFloat16 = 65504;

// Under SignedZeroInfNanPreserve, and under DenormPreserve but for the second line.
bool respects_specials(Op op) {
  return is_among(op, Op::FNegate, Op::FMul) || is_among(op, Op::FOrdEqual, Op::OuterProduct) ||
         op == Op::FConvert || op == Op::FDiv || op == Op::IsNan || op == Op::IsInf;
}

bool respects_denormals(Op op) {
  return (respects_specials(op) && op != Op::FDiv) || op == Op::FAbs || op == Op::FSign ||
         is_among(op, Op::FMin, Op::NClamp);
}

FloatControl control_of(Op op, int bits, const tree::Manner& manner) {
  const bool is_ignored = manner.controlled_bits != bits ||
                          (manner.control == FloatControl::specials && !respects_specials(op)) ||
                          (manner.control == FloatControl::denormals && !respects_denormals(op));
  return is_ignored ? FloatControl::none : manner.control;
}

// The sum of two doubles, or the next double in that direction if it is not exact.
double sum_towards(double a, double b, double direction) {
  const double sum = a + b;
  const double of_b = sum - a;
  const double lost = (a - (sum - of_b)) + (b - of_b);
  return lost * direction > 0 ? std::nextafter(sum, direction * kUnbounded) : sum;
}

int16_t grain_within_bounds(int grain) {
  return static_cast<int16_t>(std::clamp(grain, -4000, 4000));
}

}  // namespace

Floats::Floats(const tree::Node& node, int bits, const Circumstances& circumstances)
    : is_relaxed_(bits == 32 && (node.marks & tree::kRelaxed)),
      digits_(bits == 16 || is_relaxed_ ? 11 : 24),
      smallest_(is_half() ? kSmallestHalf : kSmallestSingle),
      largest_(is_relaxed_ ? kLargestHalf
               : is_half() ? kLargestFloat16
                           : kLargestSingle),
      control_(is_relaxed_ ? FloatControl::none : control_of(node.op, bits, circumstances.manner)),
      keeps_specials_(control_ == FloatControl::specials || control_ == FloatControl::strict),
      is_precise_((node.marks & tree::kPrecise) && !is_relaxed_),
      is_lenient_(circumstances.is_lenient),
      choices_(node.type.is_scalar() ? circumstances.choices : nullptr) {}

Floats Floats::loosened() const {
  Floats loose = *this;
  loose.is_precise_ = loose.keeps_specials_ = false;
  if (control_ != FloatControl::denormals) loose.control_ = FloatControl::none;
  return loose;
}

Cell Floats::special(double value) const {
  return keeps_specials_ ? Cell::exactly(value, true) : Cell{};
}

Cell Floats::operand(const Cell& given) const {
  if (!given.is_finite()) return keeps_specials_ ? given : Cell{};
  Cell x = given;
  if (is_relaxed_ && x.operations > 0 && x.digits != digits_) {
    x = kept_aside(x, x, {}, 1);
  } else if (is_relaxed_ && x.operations == 0) {
    x = Cell::between(x.value, rounded_to(digits_, x.low, -1), rounded_to(digits_, x.high, 1));
  }
  if (x.weight > largest_) return {};
  if (x.operations > 0 || control_ == FloatControl::denormals) return x;
  const bool may_be_flushed =
      (x.low > 0 && x.low < smallest_) || (x.high < 0 && x.high > -smallest_);
  return may_be_flushed ? hull_of(x, Cell::exactly(0)) : x;
}

Cell Floats::result(const Cell& x) const {
  if (!x.is_finite() || x.magnitude() > largest_) return {};
  if (control_ == FloatControl::denormals) return x;
  if (control_ == FloatControl::flushing && x.magnitude() < smallest_) return Cell::exactly(0);
  const auto is_denormal = [&](double end) { return end != 0 && std::abs(end) < smallest_; };
  if (!is_denormal(x.low) && !is_denormal(x.high)) return x;
  return Cell::between(
      x.value, is_denormal(x.low) ? std::min(rounded_to(digits_, x.low, -1), 0.0) : x.low,
      is_denormal(x.high) ? std::max(rounded_to(digits_, x.high, 1), 0.0) : x.high);
}

Cell Floats::either_neighbour(const Cell& x) const {
  const Cell range =
      result(Cell::between(rounded_to(digits_, x.value, 0), rounded_to(digits_, x.low, -1),
                           rounded_to(digits_, x.high, 1)));
  const bool has_two_values = choices_ && x.is_exact() && range.is_known && !range.is_exact() &&
                              range.low != 0 && range.high != 0;
  if (!has_two_values) return range;
  return Cell::exactly(choices_->choose(range.value == range.low) ? range.low : range.high);
}

Cell Floats::quantized(const Cell& given) const {
  Floats half = *this;
  half.digits_ = 11;
  half.smallest_ = kSmallestHalf;
  half.largest_ = kLargestFloat16;
  half.control_ = FloatControl::flushing;
  const Cell x = settled_operand(given);
  return x.is_finite() ? half.either_neighbour(x) : Cell{};
}

Cell Floats::converted(const Cell& x) const {
  if (!x.is_finite()) return x.is_known ? special(x.value) : Cell{};
  if (x.is_exact() && x.value == 0)
    return Cell::exactly(x.value, keeps_specials_ && x.has_known_sign);
  if (control_ != FloatControl::to_even && control_ != FloatControl::to_zero) {
    Floats plain = *this;
    if (!is_precise_) plain.choices_ = nullptr;
    return plain.either_neighbour(x);
  }
  const auto round = [&](double end) {
    return rounded_to(digits_, end, control_ == FloatControl::to_even ? 0 : end > 0 ? -1 : 1);
  };
  return result(Cell::between(round(x.value), round(x.low), round(x.high)));
}

Cell Floats::kept_aside(Cell x, const Cell& a, const Cell& b, double ulps) const {
  x.is_known = x.weight <= largest_;
  x.slack = static_cast<float>(a.slack + b.slack + ulps * (is_half() ? kHalfUlp : kSingleUlp));
  x.operations = static_cast<uint8_t>(std::min(a.operations + b.operations + 1, 255));
  x.digits = static_cast<uint8_t>(a.digits == 11 || b.digits == 11 ? 11 : digits_);
  if (control_ == FloatControl::denormals) return x;
  if (x.low > 0 && x.low < smallest_) x.low = 0;
  if (x.high < 0 && x.high > -smallest_) x.high = 0;
  return x;
}

Cell Floats::negated(const Cell& given) const {
  Cell x = operand(given);
  x.value = -x.value;
  x.low = -std::exchange(x.high, -x.low);
  x.has_known_sign &= keeps_specials_;
  return x;
}

Cell Floats::add(const Cell& first, const Cell& second) const {
  const Cell a = is_precise_ ? settled_operand(first) : operand(first);
  const Cell b = is_precise_ ? settled_operand(second) : operand(second);
  if (!a.is_known || !b.is_known) return {};
  if (!a.is_finite() || !b.is_finite()) return special(a.value + b.value);
  const Cell sum{.value = a.value + b.value,
                 .low = sum_towards(a.low, b.low, -1),
                 .high = sum_towards(a.high, b.high, 1),
                 .weight = a.weight + b.weight,
                 .grain = std::min(a.grain, b.grain),
                 .is_known = true,
                 // Opposites give -0 where a device rounds down.
                 .has_known_sign = keeps_specials_ && a.weight + b.weight == 0 &&
                                   a.has_known_sign && b.has_known_sign};
  return is_precise_ ? converted(sum) : kept_aside(sum, a, b, 1);
}

Cell Floats::multiply(const Cell& first, const Cell& second) const {
  const Cell a = is_precise_ ? settled_operand(first) : operand(first);
  const Cell b = is_precise_ ? settled_operand(second) : operand(second);
  if (!a.is_known || !b.is_known) return {};
  if (!a.is_finite() || !b.is_finite())
    return a.is_exact() && b.is_exact() ? special(a.value * b.value) : Cell{};
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  const auto has_sign = [](const Cell& x) { return x.has_known_sign || x.low > 0 || x.high < 0; };
  const Cell product{
      .value = a.value * b.value,
      .low = low,
      .high = high,
      .weight = a.weight * b.weight,
      .grain = grain_within_bounds(a.weight * b.weight == 0 ? 4000 : a.grain + b.grain),
      .is_known = true,
      .has_known_sign = keeps_specials_ && has_sign(a) && has_sign(b)};
  return is_precise_ ? converted(product) : kept_aside(product, a, b, 1);
}

Cell Floats::divide(const Cell& first, const Cell& second) const {
  const Cell a = is_precise_ ? settled_operand(first) : operand(first);
  const Cell b = settled_operand(second);
  if (!a.is_known || !b.is_known || (is_relaxed_ && is_lenient_)) return {};
  const auto is_signed = [](const Cell& x) {
    return x.is_exact() && (x.value != 0 || x.has_known_sign);
  };
  if (!a.is_finite() || !b.is_finite() || b.weight == 0)
    return is_signed(a) && is_signed(b) ? special(a.value / b.value) : Cell{};
  if ((b.low < smallest_ && b.high > -smallest_) || b.weight > 1 / smallest_) return {};
  const auto [low, high] =
      std::minmax({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high});
  Cell quotient = Cell::between(a.value / b.value, low, high);
  if (is_precise_) return within_ulps(quotient, kDivisionUlps);
  quotient.weight = a.weight / std::min(std::abs(b.low), std::abs(b.high));
  if (quotient.weight > 0) quotient.grain = grain_within_bounds(INT16_MIN);
  // It may be a product with the reciprocal.
  return kept_aside(quotient, a, b, kDivisionUlps + 1);
}

Cell Floats::dot(Cells a, Cells b, size_t stride_of_a) const {
  const Floats loose = loosened();
  Cell sum = loose.multiply(a[0], b[0]);
  for (size_t i = 1; i < b.size(); ++i)
    sum = loose.add(sum, loose.multiply(a[i * stride_of_a], b[i]));
  return sum;
}

Cell Floats::within_ulps(const Cell& x, double ulps, double absolute) const {
  if (!x.is_finite() || (is_relaxed_ && is_lenient_)) return {};
  const double size = std::max(x.magnitude(), smallest_);
  // RelaxedPrecision promises only a relative error.
  const double ulp =
      is_relaxed_ ? size * kHalfUlp : std::ldexp(1.0, std::ilogb(size) + 1 - digits_);
  return result(x.widened(std::max(ulps * ulp, absolute)));
}

Cell Floats::inherited(const Cell& given) const {
  const Cell x = settled(given);
  if (!x.is_finite()) return {};
  const double error = std::max(x.value - x.low, x.high - x.value);
  return result(Cell::between(x.value, x.value - error, x.value + error));
}

Cell Floats::inverse_sqrt(const Cell& given) const {
  const Cell x = settled_operand(given);
  if (!x.is_finite() || x.low <= 0) return {};
  return within_ulps(
      Cell::between(1 / std::sqrt(x.value), 1 / std::sqrt(x.high), 1 / std::sqrt(x.low)),
      kInverseSqrtUlps);
}

Cell Floats::sqrt(const Cell& given) const {
  const Cell x = settled_operand(given);
  // Its formula goes through infinity, which nothing promises.
  if (x.is_exact() && x.value == 0) return by_our_own_bound(Cell::exactly(0));
  const Cell inverse = inverse_sqrt(x);
  if (!inverse.is_known) return {};
  return inherited(within_ulps(Cell::between(std::sqrt(x.value), 1 / inverse.high, 1 / inverse.low),
                               kDivisionUlps));
}

Cell Floats::exp(const Cell& given, bool is_binary) const {
  const Cell x = settled_operand(given);
  if (!x.is_finite()) return {};
  const auto exact = [=](double of) { return is_binary ? std::exp2(of) : std::exp(of); };
  return within_ulps(Cell::between(exact(x.value), exact(x.low), exact(x.high)),
                     (is_half() && !is_relaxed_ ? 1 : 3) + 2 * x.magnitude());
}

Cell Floats::log(const Cell& given, bool is_binary) const {
  const Cell x = settled_operand(given);
  if (!x.is_finite() || x.low <= 0) return {};
  const auto exact = [=](double of) { return is_binary ? std::log2(of) : std::log(of); };
  const bool may_be_near_one = x.high >= 0.5 && x.low <= 2;
  return within_ulps(Cell::between(exact(x.value), exact(x.low), exact(x.high)), 3,
                     !may_be_near_one ? 0
                     : is_half()      ? 0x1p-7
                                      : 0x1p-21);
}

Cell Floats::sine(const Cell& given, bool is_cosine) const {
  const Cell x = settled_operand(given);
  if (!x.is_finite() || x.magnitude() > std::numbers::pi) return {};
  const Cell exact = Cell::exactly(is_cosine ? std::cos(x.value) : std::sin(x.value));
  return within_ulps(exact.widened(x.high - x.low), 0, is_half() ? 0x1p-7 : 0x1p-11);
}

Cell Floats::atan2(const Cell& first, const Cell& second) const {
  const Cell y = settled_operand(first);
  const Cell x = settled_operand(second);
  if (!x.is_finite() || !y.is_finite() || (x.low <= 0 && y.low <= 0 && y.high >= 0)) return {};
  const auto [low, high] = std::minmax({std::atan2(y.low, x.low), std::atan2(y.low, x.high),
                                        std::atan2(y.high, x.low), std::atan2(y.high, x.high)});
  return within_ulps(Cell::between(std::atan2(y.value, x.value), low, high), is_half() ? 5 : 4096,
                     smallest_);
}

}  // namespace tileproof::reference
