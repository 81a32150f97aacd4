#include "measure/summary.h"

#include <algorithm>

#include "base/text.h"

namespace tileproof::measure {
namespace {

using Lines = std::vector<std::string>;

std::string describe(const Interval& ratio) {
  return text("{:.2f}x ({:.2f} to {:.2f})", ratio.median, ratio.low, ratio.high);
}

std::string describe_merging(const Budget& budget) {
  if (!budget.merge_bits) return "the driver does not say (no VK_EXT_subpass_merge_feedback)";
  if (!budget.merge_limit) {
    return text("everything merged, up to {} colour bits per pixel", *budget.merge_bits);
  }
  const auto& merge = *budget.merge_limit->merge;
  return text("{} colour bits per pixel; {} did not merge: {} \"{}\"", *budget.merge_bits,
              budget.merge_limit->bits, merge.status_name(), merge.description);
}

void add_budget(const Budget& budget, Lines& lines) {
  lines.insert(lines.end(), {"", "Merge budget: " + describe_merging(budget)});
  for (const Sweep& sweep : budget.sweeps) {
    std::string found = sweep.knee
                            ? text("a knee between {} and {} bits, {}", sweep.knee->below_bits,
                                   sweep.knee->above_bits, describe(sweep.knee->ratio))
                            : "no knee found";
    if (const auto& limit = sweep.merge_limit) {
      found += text("; no merging from {} bits ({})", limit->bits, limit->merge->status_name());
    }
    lines.push_back(text("  {}: {}", sweep.title, found));
  }
}

void add_costs(const std::vector<Cost>& costs, Lines& lines) {
  lines.insert(lines.end(), {"", text("Costs, with {:.0f}% intervals:", 100 * kConfidence)});
  for (const Cost& cost : costs) {
    const std::string found = cost.ratio
                                  ? text("{:<8}{}", name_of(cost.verdict()), describe(*cost.ratio))
                                  : "not measured";
    lines.push_back(text("  {:<29} {}", found, cost.title));
  }
}

void add_ledger(const Measurements& measurements, Lines& lines) {
  const LedgerTerms& terms = measurements.request.ledger;
  lines.insert(lines.end(),
               {"", text("Logical bytes, not external traffic, at {}x{} and {} frames a second:",
                         terms.size.width, terms.size.height, terms.frame_rate)});
  for (const auto& [id, path, samples, traffic] : measurements.ledger) {
    const double rate = traffic.gb_per_second(terms.frame_rate);
    lines.push_back(
        text("  {:<27} {:>4} bits per pixel {:>6.2f} GB/s", id, traffic.bits_per_pixel, rate));
    if (terms.bandwidth) {
      lines.back() += text(" {:>4.0f}% of {}", 100 * rate / *terms.bandwidth, *terms.bandwidth);
    }
  }
}

void add_timings(const Measurements& measurements, Lines& lines) {
  const std::vector<Timing>& timings = measurements.timings;
  lines.emplace_back();
  for (const Timing& timing : timings) {
    if (timing.status == Timing::Status::timed) continue;
    lines.push_back(text("{} {}: {}", timing.status == Timing::Status::wrong ? "WRONG" : "skip",
                         timing.workload.id, timing.message));
  }
  for (const std::string& note : measurements.notes) lines.push_back("note: " + note);
  const Size size = measurements.pace.size;
  lines.push_back(text("{} of {} frames checked and timed at {}x{}, by {}",
                       std::ranges::count(timings, Timing::Status::timed, &Timing::status),
                       timings.size(), size.width, size.height,
                       measurements.by_timestamps ? "GPU timestamps" : "the wall clock"));
}

}  // namespace

Lines summarise(const Measurements& measurements) {
  Lines lines;
  if (measurements.budget) add_budget(*measurements.budget, lines);
  if (measurements.costs) add_costs(*measurements.costs, lines);
  add_ledger(measurements, lines);
  add_timings(measurements, lines);
  return lines;
}

}  // namespace tileproof::measure
