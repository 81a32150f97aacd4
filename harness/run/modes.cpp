#include "run/modes.h"

#include <algorithm>

#include "base/text.h"
#include "run/evidence.h"

namespace tileproof {
namespace {

int rank_among_modes(Status status) {
  constexpr std::array kMildestFirst{Status::skip, Status::ran,   Status::pass,
                                     Status::warn, Status::flake, Status::fail};
  return static_cast<int>(std::ranges::find(kMildestFirst, status) - kMildestFirst.begin());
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
  return is_failing(earlier.status) && earlier.status != Status::flake;
}

CaseRecord joined_modes(const CaseRecord& earlier, const CaseRecord& later,
                        const std::string& folder) {
  // Of two alike, the one whose files are on the disk stands.
  const bool was_written_over = earlier.status == Status::pass || earlier.status == Status::flake;
  const int worsening = rank_among_modes(later.status) - rank_among_modes(earlier.status);
  const bool later_stands = worsening > 0 || (worsening == 0 && was_written_over);
  CaseRecord record = later_stands ? later : earlier;
  const CaseRecord& other = later_stands ? earlier : later;
  record.seconds += other.seconds;
  for (const auto& [mode, status] : other.modes) {
    record.modes[mode] = status;
    if (record.mode) record.message += text(" (in {} rendering: {})", mode, name_of(status));
  }
  remove_evidence(folder, other, record);
  return record;
}

}  // namespace tileproof
