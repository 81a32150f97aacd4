#include "run/modes.h"

#include <algorithm>

#include "base/text.h"
#include "run/evidence.h"

namespace tileproof {
namespace {

bool faults_the_driver(const CaseRecord& record) {
  return is_failing(record.status) && record.cause.blame == Blame::driver;
}

// The host's or the suite's trouble in one mode must not hide what the other found in the driver.
std::pair<bool, ptrdiff_t> gravity(const CaseRecord& record) {
  constexpr std::array kMildestFirst{Status::skip, Status::ran,   Status::pass,
                                     Status::warn, Status::flake, Status::fail};
  return {faults_the_driver(record),
          std::ranges::find(kMildestFirst, record.status) - kMildestFirst.begin()};
}

bool has_a_finding(Status status) { return is_failing(status) || status == Status::warn; }

}  // namespace

void name_the_mode(CaseRecord& record, Mode mode) {
  record.modes = {{std::string(name_of(mode)), record.status}};
  if (!has_a_finding(record.status)) return;
  record.mode = mode;
  record.message = text("in {} rendering: {}", name_of(mode), record.message);
}

bool keeps_its_evidence(const CaseRecord& earlier) {
  return faults_the_driver(earlier) && earlier.status != Status::flake;
}

CaseRecord joined_modes(const CaseRecord& earlier, const CaseRecord& later,
                        const std::string& folder) {
  // Of two alike, the one whose files are on the disk stands.
  const bool was_written_over = earlier.status == Status::pass ||
                                (is_failing(earlier.status) && !keeps_its_evidence(earlier));
  const bool later_stands =
      was_written_over ? gravity(later) >= gravity(earlier) : gravity(later) > gravity(earlier);
  CaseRecord record = later_stands ? later : earlier;
  const CaseRecord& other = later_stands ? earlier : later;
  record.seconds += other.seconds;
  if (is_failing(other.status)) record.other_failure = {other.cause, other.message, other.metrics};
  for (const auto& [mode, status] : other.modes) {
    record.modes[mode] = status;
    if (record.mode) record.message += text(" (in {} rendering: {})", mode, name_of(status));
  }
  remove_evidence(folder, other, record);
  return record;
}

}  // namespace tileproof
