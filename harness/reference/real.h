#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "model/layout.h"

// Every arithmetic tolerance of the suite comes from this file: a double-precision value that
// carries how far a conforming device's result may lie from it (spirvenv-op-prec).
namespace tileproof::reference {

inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();
inline constexpr double kSingleUlp = 0x1p-23;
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
  double error = 0;
  double ulp = 0;  // Relative spacing of the type that holds it; 0 for a constant.

  constexpr Real(double exact = 0, double bound = 0, double spacing = 0)
      : value(exact), error(bound), ulp(spacing) {}

  // Written so that a NaN bound is no bound.
  bool is_bounded() const { return error < kUnbounded; }
  double low() const { return is_bounded() ? value - error : -kUnbounded; }
  double high() const { return is_bounded() ? value + error : kUnbounded; }
};

// The result of one operation, which may round either way and flush a denormal.
inline Real rounded(double value, double error, double ulp, double ulps = 1) {
  const double reach = std::abs(value) + error;
  double total = error + reach * ulp * ulps;
  if (ulp == kHalfUlp) {
    if (std::abs(value) - error < kSmallestHalf) total += std::min(reach, kSmallestHalf);
    if (reach > kLargestHalf) total = kUnbounded;
  }
  return {value, total, ulp};
}

// Converted to a type. Widening, and 0 and 1 in any type, are exact.
inline Real as(double ulp, Real x) {
  const bool exact = x.ulp >= ulp || (x.error == 0 && (x.value == 0 || x.value == 1));
  return exact ? Real{x.value, x.error, ulp} : rounded(x.value, x.error, ulp);
}

inline Real operator-(Real x) { return {-x.value, x.error, x.ulp}; }
inline Real operator+(Real a, Real b) {
  return rounded(a.value + b.value, a.error + b.error, std::max(a.ulp, b.ulp));
}
inline Real operator-(Real a, Real b) { return a + -b; }
inline Real operator*(Real a, Real b) {
  const double error = std::abs(a.value) * b.error + (std::abs(b.value) + b.error) * a.error;
  return rounded(a.value * b.value, error, std::max(a.ulp, b.ulp));
}
inline Real operator/(Real a, Real b) {
  const double value = a.value / b.value;
  const double least = std::abs(b.value) - b.error;
  const double error = least > 0 ? (a.error + std::abs(value) * b.error) / least : kUnbounded;
  return rounded(value, error, std::max(a.ulp, b.ulp), kDivisionUlps);
}

inline Real abs(Real x) { return {std::abs(x.value), x.error, x.ulp}; }

inline Real max(Real x, double floor) {
  const double value = std::max(x.value, floor);
  const double above = std::max(x.high(), floor) - value;
  return {value, std::max(above, value - std::max(x.low(), floor)), x.ulp};
}
inline Real min(Real x, double ceiling) { return -max(-x, -ceiling); }
inline Real saturate(Real x) {
  if (!x.is_bounded()) return {std::isnan(x.value) ? 0 : std::clamp(x.value, 0.0, 1.0), 1, x.ulp};
  return min(max(x, 0), 1);
}

// May be computed as 1 / inversesqrt.
inline Real sqrt(Real x) {
  const double value = std::sqrt(x.value);
  const double error =
      std::max(std::sqrt(x.high()) - value, value - std::sqrt(std::max(x.low(), 0.0)));
  return rounded(value, error, x.ulp, kInverseSqrtUlps + kDivisionUlps);
}

inline Real mix(Real from, Real to, Real share) { return from * (1 - share) + to * share; }

using Real3 = std::array<Real, 3>;
using Real4 = std::array<Real, 4>;

inline Real dot(const Real3& a, const Real3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

inline Real3 cross(const Real3& a, const Real3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline Real3 normalize(const Real3& v) {
  const Real length = sqrt(dot(v, v));
  return {v[0] / length, v[1] / length, v[2] / length};
}

}  // namespace tileproof::reference
