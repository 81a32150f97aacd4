#pragma once

#include "base/files.h"
#include "run/results.h"
#include "run/start_notice.h"
#include "run/subject.h"

namespace tileproof {

inline constexpr const char* kResultsFile = "results.json";
inline constexpr const char* kMeasurementsFile = "measurements.json";

// A run's folder, locked against other runs. Each result is appended to a journal at once, and
// results.json, which is always whole, catches up now and then.
class ResultFolder {
 public:
  // `command` is "run" or "measure".
  ResultFolder(std::string path, const std::string& command);
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;
  ~ResultFolder();

  bool holds_a_run() const;
  StartNotice& notice() { return notice_; }

  // Throws BadInput if another tool's file has the name that is about to be written.
  void require_room_for(const std::string& name) const;

  // Throws BadInput if a report could not join these measurements to the runs in the folder.
  void require_runs_of(const Subject& subject) const;

  // They would no longer say what the folder holds.
  void remove_reports() const;

  struct Earlier {
    Results results;
    bool machine_restarted = false;  // While the run was under way.
    std::string last_alone;          // The last case that announce() was told of.
  };
  Earlier read() const;

  // Removes the files of an earlier run, and no others.
  void clear();

  void begin(const Results& results);
  void append(const CaseRecord& record);
  void save(const Results& results);
  void finish(const Results& results);

  // Puts on the disk, past a power cut, that this case is about to run alone.
  void announce(const std::string& name);

 private:
  void settle_measurements(const Results& results) const;

  const std::string path_;
  const std::string results_path_;
  const std::string journal_path_;
  bool made_here_;
  bool is_cleared_ = false;
  StartNotice notice_;
  Descriptor folder_;
  Descriptor journal_;
};

// By the path as it is written, or by where its links lead.
bool lies_within(const std::string& file, const std::string& folder);

}  // namespace tileproof
