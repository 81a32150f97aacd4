#pragma once

#include <array>
#include <string_view>

#include "base/phase_clock.h"
#include "judge/suite.h"
#include "run/options.h"

// What results.json holds; docs/results.md explains each member.
namespace tileproof {

inline constexpr int kResultsFormat = 1;
inline constexpr std::array<std::string_view, 7> kStatusNames{"pass",  "warn",  "skip",   "fail",
                                                              "flake", "crash", "timeout"};

inline constexpr std::string_view kStoppedAtFirstFailure = "--fail-fast";

inline bool is_failing(Status status) { return status >= Status::fail; }
inline std::string_view name_of(Status status) { return kStatusNames[static_cast<size_t>(status)]; }
inline std::string group_of(const std::string& name) { return name.substr(0, name.find('.')); }

struct CaseRecord {
  std::string name;
  Status status = Status::pass;
  Basis basis = Basis::none;
  std::string message;
  double seconds = 0;
  std::map<std::string, Metric> metrics;
  std::map<std::string, std::string> images;
  std::string rule;
  std::map<std::string, std::string> traits;
  int attempts = 1;
  int failed_attempts = 0;
  std::string reproduce;
  std::string values;
  bool images_omitted = false;
};

// What a run has used, over all its processes and sittings.
struct Cost {
  double seconds = 0;
  double cpu_seconds = 0;
  uint64_t peak_memory_bytes = 0;
  std::array<PhaseTotal, kPhaseNames.size()> phases{};
};

struct Results {
  std::string version;
  std::string build;
  LayoutIdentity layout;
  std::optional<DeviceInfo> device;

  std::string started;
  Cost cost;
  int jobs = 1;
  double timeout = 0;
  Selection selection;
  std::optional<std::string> stopped;
  std::vector<std::string> notes;

  std::vector<std::string> selected;
  std::map<std::string, CaseRecord> cases;  // Those of `selected` that have a result.

  bool complete() const { return cases.size() == selected.size(); }
};

}  // namespace tileproof
