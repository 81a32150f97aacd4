#pragma once

#include <array>
#include <span>
#include <string_view>

namespace tileproof::measure {

// The rounds of a measurement are spread over this many sittings, each with fresh allocations.
inline constexpr int kSittings = 6;
// The true median lies outside the range of six independent medians once in 32 times.
inline constexpr double kConfidence = 0.95;

// The first of a sitting's rounds.
constexpr int first_round_of(int sitting, int rounds) { return sitting * rounds / kSittings; }

struct Interval {
  double median = 0;
  double low = 0;
  double high = 0;
};

double median(std::span<const double> values);

// Of one value for each round, in order. Rounds that are close in time share their noise, so the
// interval counts only the sittings as independent: it is the range of their medians.
Interval estimate(std::span<const double> by_round);
// Of one frame's time over another's, round by round.
Interval estimate_ratio(std::span<const double> changed, std::span<const double> baseline);

enum class Verdict { faster, slower, unclear, not_measured };

constexpr std::string_view name_of(Verdict verdict) {
  return std::array{"faster", "slower", "unclear", "not_measured"}[static_cast<size_t>(verdict)];
}

Verdict verdict_on(const Interval& ratio);

}  // namespace tileproof::measure
