#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "program/program.h"

// Every arithmetic tolerance of the suite comes from this file: a double-precision value, and the
// interval in which a conforming device's result must lie (spirvenv-op-prec).
namespace tileproof::reference {

inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();
inline constexpr double kSingleUlp = 0x1p-23;
inline constexpr double kSmallestSingle = std::numeric_limits<float>::min();
inline constexpr double kLargestSingle = std::numeric_limits<float>::max();
// Both float16 and the floor of RelaxedPrecision, whose range is only 2^-14 to 2^14.
inline constexpr double kHalfUlp = 0x1p-10;
inline constexpr double kSmallestHalf = 0x1p-14;
inline constexpr double kLargestHalf = 0x1p14;
inline constexpr double kDivisionUlps = 2.5;
inline constexpr double kInverseSqrtUlps = 2;
// Fixed-function arithmetic is good to about 1e-5 an operation (fundamentals-floating-point).
inline constexpr double kFixedFunctionError = 1e-5;

constexpr double ulp_of(Precision precision) {
  return precision == Precision::highp ? kSingleUlp : kHalfUlp;
}

struct Real {
  double value = 0;
  double low = 0;
  double high = 0;
  double ulp = 0;  // Relative spacing of the type that holds it; 0 for a constant.

  constexpr Real(double exact = 0, double error = 0, double spacing = 0)
      : value(exact), low(exact - error), high(exact + error), ulp(spacing) {}

  static Real between(double value, double low, double high, double ulp) {
    Real result(value, 0, ulp);
    result.low = low;
    result.high = high;
    return result;
  }
  static Real unbounded(double value, double ulp) {
    return between(value, -kUnbounded, kUnbounded, ulp);
  }

  // Written so that a NaN bound is no bound.
  bool is_bounded() const { return high - low < kUnbounded; }
  bool is_exact() const { return low == high; }
  double magnitude() const { return std::max(-low, high); }
  Real widened(double error) const { return between(value, low - error, high + error, ulp); }
};

// For a type that may overflow, and flush a denormal.
[[gnu::noinline]] inline Real within_range(double value, double low, double high, double ulp,
                                           double smallest, double largest) {
  if (!(low >= -largest && high <= largest)) return Real::unbounded(value, ulp);
  if (low != 0 && std::abs(low) < smallest) low = low > 0 ? 0 : -smallest;
  if (high != 0 && std::abs(high) < smallest) high = high < 0 ? 0 : smallest;
  return Real::between(value, low, high, ulp);
}

// The result of one operation, which may round either way. The common operations are forced inline,
// to keep their numbers in registers.
[[gnu::always_inline]] inline Real rounded(double value, double low, double high, double ulp,
                                           double ulps = 1) {
  low -= std::abs(low) * (ulp * ulps);
  high += std::abs(high) * (ulp * ulps);
  if (ulp == kHalfUlp) return within_range(value, low, high, ulp, kSmallestHalf, kLargestHalf);
  return Real::between(value, low, high, ulp);
}

// The same for a product, which can also leave the range of single precision.
[[gnu::always_inline]] inline Real rounded_product(double value, double low, double high,
                                                   double ulp, double ulps = 1) {
  const double size = std::max(-low, high);
  if (size > 0x1p100 || (size < 0x1p-100 && size > 0)) [[unlikely]] {
    const Real x = within_range(value, low, high, ulp, kSmallestSingle, kLargestSingle);
    return x.is_bounded() ? rounded(value, x.low, x.high, ulp, ulps) : x;
  }
  return rounded(value, low, high, ulp, ulps);
}

// Converted to a type. Widening, and 0 and 1 in any type, are exact.
[[gnu::always_inline]] inline Real as(double ulp, const Real& x) {
  const bool exact = x.ulp >= ulp || (x.is_exact() && (x.value == 0 || x.value == 1));
  return exact ? Real::between(x.value, x.low, x.high, ulp) : rounded(x.value, x.low, x.high, ulp);
}

inline Real operator-(const Real& x) { return Real::between(-x.value, -x.high, -x.low, x.ulp); }
[[gnu::always_inline]] inline Real operator+(const Real& a, const Real& b) {
  return rounded(a.value + b.value, a.low + b.low, a.high + b.high, std::max(a.ulp, b.ulp));
}
[[gnu::always_inline]] inline Real operator-(const Real& a, const Real& b) { return a + -b; }

[[gnu::always_inline]] inline Real product(const Real& a, const Real& b, double ulps) {
  const double ulp = std::max(a.ulp, b.ulp);
  const double p = a.low * b.low;
  const double q = a.low * b.high;
  const double r = a.high * b.low;
  const double s = a.high * b.high;
  if (!std::isfinite(p + q + r + s)) return Real::unbounded(a.value * b.value, ulp);
  return rounded_product(a.value * b.value, std::min(std::min(p, q), std::min(r, s)),
                         std::max(std::max(p, q), std::max(r, s)), ulp, ulps);
}
[[gnu::always_inline]] inline Real operator*(const Real& a, const Real& b) {
  return product(a, b, 1);
}

// With no rounding of its own: it is half of a division.
inline Real reciprocal(const Real& x) {
  if (!(x.low > 0 || x.high < 0)) return Real::unbounded(1 / x.value, x.ulp);
  return Real::between(1 / x.value, 1 / x.high, 1 / x.low, x.ulp);
}
inline Real operator/(const Real& a, const Real& b) {
  return product(a, reciprocal(b), kDivisionUlps);
}

inline Real abs(const Real& x) {
  return Real::between(std::abs(x.value), std::max({x.low, -x.high, 0.0}), x.magnitude(), x.ulp);
}

// Tighter than x * x, which forgets that both factors err alike.
inline Real squared(const Real& x) {
  const Real size = abs(x);
  return rounded_product(x.value * x.value, size.low * size.low, size.high * size.high, x.ulp);
}

inline Real max(const Real& a, const Real& b) {
  return Real::between(std::max(b.value, a.value), std::max(b.low, a.low),
                       std::isnan(a.high) ? kUnbounded : std::max(a.high, b.high),
                       std::max(a.ulp, b.ulp));
}
inline Real min(const Real& a, const Real& b) { return -max(-a, -b); }
inline Real saturate(const Real& x) { return min(max(x, 0), 1); }

// May be computed as 1 / inversesqrt.
inline Real sqrt(const Real& x) {
  return rounded(std::sqrt(x.value), std::sqrt(std::max(x.low, 0.0)), std::sqrt(x.high), x.ulp,
                 kInverseSqrtUlps + kDivisionUlps);
}

inline Real mix(const Real& from, const Real& to, const Real& share) {
  return from * (1 - share) + to * share;
}

using Real3 = std::array<Real, 3>;
using Real4 = std::array<Real, 4>;

inline Real dot(const Real3& a, const Real3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

inline Real3 cross(const Real3& a, const Real3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline Real length_squared(const Real3& v) { return squared(v[0]) + squared(v[1]) + squared(v[2]); }

inline Real3 normalize(const Real3& v) {
  const Real scale = reciprocal(sqrt(length_squared(v)));
  return {product(v[0], scale, kDivisionUlps), product(v[1], scale, kDivisionUlps),
          product(v[2], scale, kDivisionUlps)};
}

}  // namespace tileproof::reference
