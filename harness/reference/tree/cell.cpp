#include "reference/tree/cell.h"

#include <bit>

#include "program/tree/builder.h"
#include "reference/real.h"

namespace tileproof::reference {
namespace {

constexpr int16_t kGrainOfZero = 4000;
constexpr int16_t kGrainOfRange = -4000;

int exponent_of(double x) {
  return static_cast<int>(std::bit_cast<uint64_t>(x) >> 52 & 0x7ff) - 1023;
}

double two_to(int power) {
  return std::bit_cast<double>(static_cast<uint64_t>(std::clamp(power, -1022, 1023) + 1023) << 52);
}

int least_exponent(int digits) { return digits == 11 ? -14 : -126; }

}  // namespace

Cell Cell::exactly(double value, bool has_known_sign) {
  const int zeros = std::countr_zero(std::bit_cast<uint64_t>(value) | uint64_t{1} << 52);
  return {
      .value = value,
      .low = value,
      .high = value,
      .weight = std::abs(value),
      .grain = value == 0 ? kGrainOfZero : static_cast<int16_t>(exponent_of(value) - 52 + zeros),
      .is_known = true,
      .has_known_sign = has_known_sign};
}

Cell Cell::between(double value, double low, double high) {
  if (!(high - low < kUnbounded)) return {};
  if (low == high) return exactly(low);
  return {.value = std::isnan(value) ? low : std::clamp(value, low, high),
          .low = low,
          .high = high,
          .weight = std::max(-low, high),
          .grain = kGrainOfRange,
          .is_known = true};
}

double rounded_to(int digits, double x, int direction) {
  const int unit = std::max(exponent_of(x), least_exponent(digits)) + 1 - digits;
  const double steps = x * two_to(-unit);
  return (direction < 0   ? std::floor(steps)
          : direction > 0 ? std::ceil(steps)
                          : std::rint(steps)) *
         two_to(unit);
}

Cell settled(const Cell& x) {
  if (x.operations == 0 || !x.is_known) return x;
  const int least = least_exponent(x.digits);
  Cell result;
  if (x.low == x.high && x.grain >= least && x.weight < two_to(x.grain + x.digits)) {
    result = Cell::exactly(x.value, x.has_known_sign);
  } else if (x.slack == two_to(1 - x.digits)) {
    result = Cell::between(rounded_to(x.digits, x.value, 0), rounded_to(x.digits, x.low, -1),
                           rounded_to(x.digits, x.high, 1));
  } else {
    const double flushed = x.grain < least ? x.operations * two_to(least) : 0;
    result = x.widened(std::expm1(x.slack) * x.weight + flushed);
  }
  result.subject = x.subject;
  return result;
}

Cell hull_of(const Cell& likely, const Cell& other) {
  if (!likely.is_known || !other.is_known) return {};
  return Cell::between(likely.value, std::min(likely.low, other.low),
                       std::max(likely.high, other.high));
}

Cell cell_of(const tree::Type& scalar, uint32_t word, const tree::Manner& manner) {
  if (scalar.kind != tree::Kind::real) return Cell::of_bits(word);
  const bool keeps_specials =
      manner.controlled_bits == scalar.bits && (manner.control == tree::FloatControl::specials ||
                                                manner.control == tree::FloatControl::strict);
  const double value = tree::number_of(scalar, word);
  return keeps_specials || std::isfinite(value) ? Cell::exactly(value, keeps_specials) : Cell{};
}

Cell bits_of(const tree::Type& scalar, const Cell& given) {
  if (scalar.kind != tree::Kind::real) return given;
  const Cell x = settled(given);
  if (!x.is_exact() || std::isnan(x.value) || (x.value == 0 && !x.has_known_sign)) return {};
  return Cell::of_bits(tree::word_of(scalar, x.value));
}

}  // namespace tileproof::reference
