#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "base/host.h"
#include "base/phase_clock.h"
#include "judge/suite.h"
#include "run/options.h"
#include "run/tiling_switch.h"

// What results.json holds; docs/results.md explains each member.
namespace tileproof {

inline constexpr int kResultsFormat = 2;
inline constexpr size_t kResultsLimitMib = 64;
inline constexpr std::string_view kStoppedAtFirstFailure = "--fail-fast";

inline bool is_failing(Status status) { return status >= Status::fail; }
inline std::string group_of(const std::string& name) { return name.substr(0, name.find('.')); }

// What a case's failure in one mode was, where its record is of the other mode.
struct OtherFailure {
  Cause cause;
  std::string message;
  std::map<std::string, Metric> metrics;

  bool operator==(const OtherFailure&) const = default;
};

struct CaseRecord {
  std::string name;
  Status status = Status::pass;
  Cause cause;
  std::optional<Lack> lacks;
  std::string message;
  double seconds = 0;
  std::map<std::string, Metric> metrics;
  std::map<std::string, std::string> images;
  std::string topic;
  Traits traits;
  std::optional<Mode> mode;             // In which the failure or warning was seen.
  std::map<std::string, Status> modes;  // Its status in each that it has run in.
  std::optional<OtherFailure> other_failure;
  int attempts = 1;
  int failed_attempts = 0;
  std::string reproduce;
  std::string frame;
  std::string values;
  bool images_omitted = false;

  // Not in the file: which of the case's frames was under way when its worker ended.
  std::optional<size_t> fatal_frame;
  bool is_erratic = false;  // Nor this: not every attempt ended in that frame.
};

// What a run has used, over all its processes and sittings.
struct Cost {
  double seconds = 0;
  double cpu_seconds = 0;
  uint64_t peak_memory_bytes = 0;
  std::array<PhaseTotal, kPhaseNames.size()> phases{};
};

struct Explored {
  uint32_t seed = 0;
  // Of the frames that are no longer listed.
  uint64_t passed = 0;
  uint64_t skipped = 0;
  bool is_over = false;  // No round follows those that have been selected.

  uint64_t unlisted() const { return passed + skipped; }
  bool operator==(const Explored&) const = default;
};

struct Results {
  std::string version;
  std::string build;
  LayoutIdentity layout;
  std::optional<UsersLayout> users_layout;
  std::optional<DeviceInfo> device;
  Host host;

  std::string id;  // Random. Every copy of the run has the same, and --resume keeps it.
  std::string started;
  Cost cost;
  int jobs = 1;
  double timeout = 0;
  Selection selection;
  std::optional<Rendering> rendering;
  std::optional<std::string> stopped;
  std::vector<std::string> notes;
  std::vector<std::string> stray_faults;  // When the driver broke down with no case to take it.

  std::optional<Explored> explored;
  std::vector<std::string> suite_cases;
  std::vector<std::string> in_other_shards;
  std::vector<std::string> selected;
  std::map<std::string, CaseRecord> cases;  // Those of `selected` that have a result.
  // Those that have not failed, and have yet to run in another mode.
  std::map<std::string, CaseRecord> halfway;

  // How often the run goes through its cases: once for each mode.
  size_t laps() const { return rendering ? std::max<size_t>(rendering->modes.size(), 1) : 1; }
  size_t laps_done(const CaseRecord& record) const {
    return record.modes.empty() ? laps() : record.modes.size();
  }
  size_t laps_done(const std::string& name) const {
    const CaseRecord* record = so_far(name);
    return record ? laps_done(*record) : 0;
  }

  const CaseRecord* so_far(const std::string& name) const {
    for (const auto* records : {&cases, &halfway}) {
      if (const auto found = records->find(name); found != records->end()) return &found->second;
    }
    return nullptr;
  }

  // A failure is a result at once, whatever another mode may add to it.
  const CaseRecord& enter(const CaseRecord& record) {
    halfway.erase(record.name);
    const bool is_result = is_failing(record.status) || laps_done(record) >= laps();
    return (is_result ? cases : halfway)[record.name] = record;
  }

  // The cases that have yet to run, in some mode or in all.
  size_t unfinished() const {
    return std::ranges::count_if(selected,
                                 [&](const std::string& name) { return laps_done(name) < laps(); });
  }
  bool complete() const { return unfinished() == 0 && (!explored || explored->is_over); }

  std::vector<std::string> not_run() const {
    std::vector<std::string> names = selected;
    std::erase_if(names, [&](const std::string& name) { return cases.contains(name); });
    return names;
  }
};

}  // namespace tileproof
