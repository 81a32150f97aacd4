#include "run/sitting.h"

#include <random>

#include "base/clock.h"
#include "base/errors.h"
#include "base/text.h"
#include "run/build_identity.h"
#include "run/conclusion.h"
#include "run/worker_handle.h"

namespace tileproof {
namespace {

std::string new_run_id() {
  std::random_device dice;
  return text("{:08x}{:08x}{:08x}{:08x}", dice(), dice(), dice(), dice());
}

// Phones restart for many reasons, so only a case that is there twice in a row is blamed.
std::set<std::string> running_at_the_restart(const ResultFolder::Earlier& earlier) {
  if (!earlier.last_alone.empty()) return {earlier.last_alone};
  const Results& results = earlier.results;
  std::vector<std::string> next;
  for (size_t lap = 0; lap < results.laps() && next.empty(); ++lap) {
    std::ranges::copy_if(results.selected, std::back_inserter(next),
                         [&](const std::string& name) { return results.laps_done(name) == lap; });
  }
  next.resize(std::min<size_t>(next.size(), results.jobs));
  return {next.begin(), next.end()};
}

// Whether the run in the folder is to be finished. Throws if it is in the way.
bool is_resuming(const RunOptions& options, ResultFolder& folder) {
  folder.require_room_for(kResultsFile);
  if (!folder.holds_a_run() || options.overwrite) return false;
  if (!options.resume) {
    throw BadInput(
        text("{} holds an earlier run; add --resume to finish it or --overwrite to "
             "replace it, or choose another --out",
             options.out));
  }
  if (folder.notice().is_posted()) {
    throw BadInput(
        text("the run that was to replace the one in {} did not start; repeat it with "
             "--overwrite, or delete {} to keep the earlier run",
             options.out, folder.notice().path()));
  }
  return true;
}

}  // namespace

Exit hold_sitting(RunOptions options, const Sitting& sitting) {
  carry_on_if_a_worker(options);
  ResultFolder folder(options.out, "run");
  const bool resuming = is_resuming(options, folder);
  if (!resuming && folder.holds_a_run()) folder.notice().post_in_advance();
  try {
    return sitting(folder, std::move(options), resuming);
  } catch (const std::exception& error) {
    // A run that is resumed says for itself how far it has come.
    if (!resuming) folder.notice().record_failure(error);
    throw;
  }
}

void inherit_options(const Results& earlier, Selection& selection) {
  if (earlier.build != kBuildHash) {
    throw BadInput(text("the run began with build {} of tileproof and cannot go on with build {}",
                        earlier.build, kBuildHash));
  }
  const Selection& before = earlier.selection;
  if (selection.repeat && selection.repeat != before.repeat) {
    throw BadInput(text("the run began with --repeat {} and cannot go on with --repeat {}",
                        before.repeat.value_or(1), *selection.repeat));
  }
  if (selection.validate && !before.validate) {
    throw BadInput("the run began without --validate and cannot go on with it");
  }
  // Not inherited: the exit code of one must never be taken for the other's.
  if (selection.dry_run != before.dry_run) {
    throw BadInput(before.dry_run ? "the run began with --dry-run and cannot go on without it"
                                  : "the run began without --dry-run and cannot go on with it");
  }
  if (selection.frame && !before.frame) {
    throw BadInput("the run began without --frame and cannot go on with it");
  }
  if (selection.path && selection.path != before.path) {
    throw BadInput(
        text("the run began without --path {} and cannot go on with it", name_of(*selection.path)));
  }
  if (!selection.recording.empty() && selection.recording != before.recording) {
    throw BadInput(text("the run began without --recording {} and cannot go on with it",
                        joined(selection.recording, ",")));
  }
  selection.recording = before.recording;
  selection.repeat = before.repeat;
  selection.validate = before.validate;
  if (!selection.device) selection.device = before.device;
  if (!selection.layout) selection.layout = before.layout;
  if (!selection.frame) selection.frame = before.frame;
  selection.path = before.path;
}

Results new_results(const Selection& selection) {
  return {.version = kVersion,
          .build = kBuildHash,
          .host = this_host(),
          .id = new_run_id(),
          .started = utc_now(),
          .selection = selection};
}

Agenda take_up(const Suite& suite, const std::vector<size_t>& indices,
               ResultFolder::Earlier& earlier, RunOptions& options, ResultFolder& folder) {
  Results& results = earlier.results;
  Agenda agenda{.careful = earlier.machine_restarted || !earlier.last_alone.empty()};
  for (const size_t index : indices) {
    const CaseInfo& info = suite.cases()[index];
    if (results.laps_done(info.name) >= results.laps()) continue;
    if (earlier.machine_restarted && info.name == earlier.last_alone &&
        earlier.suspects.contains(info.name)) {
      agenda.stopped_the_machine = index;
    } else {
      agenda.cases.push_back(index);
    }
  }
  folder.keep_suspects(earlier.machine_restarted ? running_at_the_restart(earlier)
                                                 : earlier.suspects);
  if (agenda.careful) options.jobs = 1;
  results.jobs = options.jobs;
  results.timeout = options.timeout;
  results.stopped.reset();
  return agenda;
}

Exit end_sitting(ResultFolder& folder, RunOptions options, const Agenda& agenda,
                 const Results& results) {
  try {
    folder.finish(results);
  } catch (const std::runtime_error& error) {
    throw CannotRun(text("{}; put that right, and --resume finishes the run", error.what()));
  }
  // An experiment could stop the machine again.
  if (agenda.careful) options.explain_seconds = 0;
  return conclude_run(options, results);
}

}  // namespace tileproof
