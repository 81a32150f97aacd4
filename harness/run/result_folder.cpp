#include "run/result_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/errors.h"
#include "base/text.h"
#include "run/cause_files.h"
#include "run/console.h"
#include "run/evidence.h"
#include "run/json_text.h"
#include "run/own_files.h"

namespace tileproof {
namespace {

constexpr const char* kJournalFile = "results.journal";
constexpr const char* kReplacedMeasurements = "measurements.replaced.json";

// Besides records, the journal has lines "boot <id> <case about to run alone, or nothing>",
// and "suspect <case>".
constexpr std::string_view kBootMark = "boot ";
constexpr std::string_view kSuspectMark = "suspect ";

// Differs each time that the machine starts.
std::string boot_id() {
  try {
    const std::string line = read_file("/proc/sys/kernel/random/boot_id", 1);
    return line.substr(0, line.find('\n'));
  } catch (const BadInput&) {
    return "unknown";
  }
}

void replay(std::string_view journal, ResultFolder::Earlier& earlier) {
  const std::string this_boot = text("{}{} ", kBootMark, boot_id());
  const std::vector<std::string>& selected = earlier.results.selected;
  for (size_t end = 0; (end = journal.find('\n')) != std::string_view::npos;
       journal.remove_prefix(end + 1)) {
    const std::string_view line = journal.substr(0, end);
    if (line.starts_with(kBootMark)) {
      earlier.machine_restarted = !line.starts_with(this_boot);
      earlier.last_alone = line.substr(line.rfind(' ') + 1);
      continue;
    }
    if (line.starts_with(kSuspectMark)) {
      earlier.suspects.emplace(line.substr(kSuspectMark.size()));
      continue;
    }
    try {
      const CaseRecord record = record_from_json(line);
      if (std::find(selected.begin(), selected.end(), record.name) != selected.end()) {
        earlier.results.enter(record);
      }
    } catch (const BadInput&) {
      // A power cut tore this line, so its case runs again.
    }
  }
}

}  // namespace

ResultFolder::ResultFolder(std::string path, const std::string& command)
    : path_(std::move(path)),
      results_path_(path_ + "/" + kResultsFile),
      journal_path_(path_ + "/" + kJournalFile),
      made_here_(!exists(path_)),
      notice_(path_, command + ".attempt.json") {
  make_folder(path_);
  folder_ = Descriptor(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder_) throw_write_error(path_);
  // Some of a phone's file systems have no locks; that is no reason to refuse them.
  if (flock(folder_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw BadInput(text("another run is writing to {}; wait, or choose another --out", path_));
  }
}

ResultFolder::~ResultFolder() {
  if (made_here_) rmdir(path_.c_str());  // Succeeds only if the run never began.
}

bool ResultFolder::holds_a_run() const { return exists(results_path_) || exists(journal_path_); }

void ResultFolder::require_room_for(const std::string& name) const {
  if (name == kResultsFile) {
    if (!is_ours(path_, name)) require_ours(path_, kJournalFile);
    const std::string aside = path_ + "/" + kReplacedMeasurements;
    if (exists(aside) && !subject_of_file(aside)) throw BadInput(aside + " is in the way; move it");
  }
  // A tool that sorts members puts our signature out of sight.
  if (!is_ours(path_, name) && !subject_of_file(path_ + "/" + name)) require_ours(path_, name);
}

void ResultFolder::require_runs_of(const Subject& subject) const {
  std::vector<std::string> files{results_path_};
  if (!exists(results_path_)) {
    std::error_code ignored;  // What cannot be listed holds no shard.
    for (const auto& entry : std::filesystem::directory_iterator(path_, ignored)) {
      files.push_back(entry.path() / kResultsFile);
    }
  }
  std::string complaint;
  for (const std::string& file : files) {
    const std::optional<Subject> theirs = subject_of_file(file);
    if (!theirs) continue;
    const std::string difference = what_differs(*theirs, subject);
    if (difference.empty()) return;
    complaint =
        text("{} is of {}; replace that run first, or choose another --out", file, difference);
  }
  if (!complaint.empty()) throw BadInput(complaint);
}

void ResultFolder::remove_reports() const {
  remove_if_ours(path_, {"report.html", "report.md", "junit.xml", "results.csv"});
  remove_gate_pages(path_);
}

// Reports could not open a folder with two subjects.
void ResultFolder::settle_measurements(const Results& results) const {
  const std::string file = path_ + "/" + kMeasurementsFile;
  const std::optional<Subject> theirs = subject_of_file(file);
  if (!theirs) return;
  const std::string difference = what_differs(
      *theirs, {results.build, results.layout, results.device, results.selection.dry_run});
  if (difference.empty()) return;
  if (!results.device) throw CannotRun("the device did not open");
  if (!is_cleared_) {
    throw BadInput(text("{} is of {}; add --overwrite to set it aside, or choose another --out",
                        file, difference));
  }
  const std::string aside = path_ + "/" + kReplacedMeasurements;
  if (rename(file.c_str(), aside.c_str()) != 0) throw_write_error(aside);
  print_error_line(text("tileproof: {} is of {}; it is now {}", file, difference, aside));
}

ResultFolder::Earlier ResultFolder::read() const {
  Earlier earlier;
  const std::string json = read_file(results_path_, kResultsLimitMib);
  try {
    earlier.results = results_from_json(json);
  } catch (const BadInput& error) {
    throw BadInput(text("cannot use {}: {}", results_path_, error.what()));
  }
  if (exists(journal_path_)) replay(read_file(journal_path_, kResultsLimitMib), earlier);
  return earlier;
}

void ResultFolder::clear() {
  is_cleared_ = true;
  remove_explanation(path_);
  if (!holds_a_run()) return;
  try {
    const Results results = read().results;
    for (const std::string& name : results.selected) {
      if (const CaseRecord* record = results.so_far(name)) remove_evidence(path_, *record);
    }
  } catch (const BadInput&) {
    // Nothing says which pictures and frames are ours, so all of them stay.
  }
  for (const std::string& file : {journal_path_, results_path_}) {
    if (unlink(file.c_str()) != 0 && errno != ENOENT) throw_write_error(file);
  }
}

// An earlier journal is emptied only when results.json has everything from it.
void ResultFolder::begin(const Results& results) {
  settle_measurements(results);
  if (is_cleared_ || !results.complete()) remove_reports();
  save(results);
  notice_.take_down();
  journal_ = create_file(journal_path_);
  announce("");
  for (const std::string& name : suspects_) {
    write_all(journal_, text("{}{}\n", kSuspectMark, name), journal_path_);
  }
  fsync(folder_.get());
}

void ResultFolder::append(const CaseRecord& record) {
  write_all(journal_, record_to_json(record) + '\n', journal_path_);
}

void ResultFolder::save(const Results& results) {
  replace_file(results_path_, results_to_json(results));
  fsync(folder_.get());  // Not every file system can; the journal covers for those.
}

void ResultFolder::finish(const Results& results) {
  save(results);
  unlink(journal_path_.c_str());
}

void ResultFolder::announce(const std::string& name) {
  write_all(journal_, text("{}{} {}\n", kBootMark, boot_id(), name), journal_path_);
  if (fsync(journal_.get()) != 0) throw_write_error(journal_path_);
}

bool lies_within(const std::string& file, const std::string& folder) {
  namespace fs = std::filesystem;
  std::error_code ignored;  // What does not exist is in no folder.
  for (fs::path path :
       {fs::absolute(file, ignored).lexically_normal(), fs::canonical(file, ignored)}) {
    while (path.has_relative_path()) {
      path = path.parent_path();
      if (fs::equivalent(path, folder, ignored)) return true;
    }
  }
  return false;
}

}  // namespace tileproof
