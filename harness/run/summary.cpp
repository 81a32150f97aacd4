#include "run/summary.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "run/console.h"
#include "run/device_text.h"

namespace tileproof {
namespace {

constexpr size_t kFailuresShown = 5;
constexpr size_t kLongestSentence = 400;

using Records = std::vector<const CaseRecord*>;

std::string cases(size_t count) {
  return text("{} case{}", with_commas(count), count == 1 ? "" : "s");
}

std::string shortened(const std::string& sentence) {
  if (sentence.size() <= kLongestSentence) return sentence;
  return sentence.substr(0, kLongestSentence) + "...";
}

// The first of each group comes before the second of any, to show as much as possible.
void print_failures(const Records& failures) {
  Records shown;
  Records others;
  std::set<std::string> groups;
  for (const CaseRecord* record : failures) {
    (groups.insert(group_of(record->name)).second ? shown : others).push_back(record);
  }
  shown.insert(shown.end(), others.begin(), others.end());
  shown.resize(std::min(shown.size(), kFailuresShown));
  for (const CaseRecord* record : shown) {
    const char* basis = record->basis == Basis::spec       ? " (spec)"
                        : record->basis == Basis::contract ? " (contract)"
                                                           : "";
    print_line(text("{}{}: {}", name_of(record->status), basis, record->name));
    print_line("  " + shortened(record->message));
    print_line("  $ " + record->reproduce);
  }
  if (failures.size() > shown.size()) {
    print_line(text("... and {} more", with_commas(failures.size() - shown.size())));
  }
  print_line("");
}

struct Verdict {
  Exit exit;
  const char* word;
  std::string reason;
};

Verdict judge(const Results& results, size_t failing, size_t skipped) {
  const size_t checked = results.cases.size() - skipped;
  if (results.stopped == kStoppedAtFirstFailure) {
    return {Exit::something_failing, "FAIL", "stopped at the first failure"};
  }
  if (!results.complete()) {
    return {Exit::unfinished, "INCOMPLETE",
            text("{}; {} failing so far, and --resume runs the other {}",
                 shortened(results.stopped.value_or("stopped")), with_commas(failing),
                 cases(results.selected.size() - results.cases.size()))};
  }
  if (failing > 0) {
    return {Exit::something_failing, "FAIL",
            text("{} failing of {} checked", with_commas(failing), cases(checked))};
  }
  if (checked == 0) return {Exit::unfinished, "NOTHING CHECKED", "every case was skipped"};
  return {Exit::nothing_failing, "PASS", text("nothing failing in {} checked", cases(checked))};
}

}  // namespace

Exit print_summary(const Results& results, const std::string& folder) {
  std::array<size_t, kStatusNames.size()> counts{};
  Records failures;
  const CaseRecord* first_skip = nullptr;
  for (const std::string& name : results.selected) {
    const auto found = results.cases.find(name);
    if (found == results.cases.end()) continue;
    const CaseRecord& record = found->second;
    ++counts[static_cast<size_t>(record.status)];
    if (is_failing(record.status)) failures.push_back(&record);
    if (record.status == Status::skip && !first_skip) first_skip = &record;
  }
  const size_t skipped = counts[static_cast<size_t>(Status::skip)];
  std::vector<std::string> totals;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0) totals.push_back(text("{} {}", with_commas(counts[i]), kStatusNames[i]));
  }
  if (!results.complete()) {
    totals.push_back(with_commas(results.selected.size() - results.cases.size()) + " not run");
  }

  if (!failures.empty()) print_failures(failures);
  const bool simulated = results.device && !results.device->simulation.empty();
  if (results.device) print_line("Device:  " + device_title(*results.device));
  if (simulated) print_line("         SIMULATED: " + results.device->simulation);
  print_line(text("Cases:   {} in {:.1f} s", comma_separated(totals), results.cost.seconds));
  if (first_skip && skipped == results.cases.size()) {
    print_line("Skipped: " + shortened(first_skip->message));
  }
  for (const std::string& note : results.notes) print_line("Note:    " + shortened(note));
  print_line(text("Results: {}/results.json", folder));
  const Verdict verdict = judge(results, failures.size(), skipped);
  print_line(text("{}{}: {}", verdict.word, simulated ? " (simulated)" : "", verdict.reason));
  return verdict.exit;
}

}  // namespace tileproof
