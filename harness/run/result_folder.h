#pragma once

#include "base/files.h"
#include "run/results.h"

namespace tileproof {

// A run's folder, locked against other runs. Each result is appended to a journal at once, and
// results.json, which is always whole, catches up now and then.
class ResultFolder {
 public:
  explicit ResultFolder(std::string path);
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;
  ~ResultFolder();

  bool holds_a_run() const;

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
  const std::string path_;
  const std::string results_path_;
  const std::string journal_path_;
  bool made_here_;
  Descriptor folder_;
  Descriptor journal_;
};

// By the path as it is written, or by where its links lead.
bool lies_within(const std::string& file, const std::string& folder);

}  // namespace tileproof
