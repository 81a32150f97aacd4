#include <algorithm>
#include <random>
#include <set>

#include "base/clock.h"
#include "base/errors.h"
#include "base/text.h"
#include "run/build_identity.h"
#include "run/commands.h"
#include "run/conclusion.h"
#include "run/selection.h"
#include "run/supervisor.h"
#include "run/worker_handle.h"

namespace tileproof {
namespace {

bool narrows(const Selection& selection) {
  return !selection.filter.empty() || selection.caselist || selection.quick || selection.shard;
}

// Options that are not given again are taken from the earlier run, and those that are must agree.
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

void check_frame_options(const RunOptions& options) {
  const Selection& selection = options.selection;
  if (!selection.frame) return;
  if (narrows(selection) || selection.layout) {
    throw BadInput(
        "a run of one --frame takes no --filter, --caselist, --quick, --shard or --layout");
  }
  // Even without --overwrite, a run writes frames of its own.
  if (lies_within(*selection.frame, options.overwrite ? options.out : options.out + "/images")) {
    throw BadInput(text("{} lies in {}, where this run could replace it; choose another --out",
                        *selection.frame, options.out));
  }
}

std::vector<size_t> cases_to_resume(const Suite& suite, const Selection& selection,
                                    const Results& earlier) {
  if (const LayoutIdentity layout = suite.layout(); layout.hash != earlier.layout.hash) {
    throw BadInput(text("the run began with layout {} ({}) and cannot go on with {} ({})",
                        earlier.layout.name, earlier.layout.hash, layout.name, layout.hash));
  }
  const std::set<std::string> names(earlier.selected.begin(), earlier.selected.end());
  std::vector<size_t> indices;
  for (size_t i = 0; i < suite.cases().size(); ++i) {
    if (names.contains(suite.cases()[i].name)) indices.push_back(i);
  }
  if (indices.size() != names.size()) throw BadInput("the run has cases that this suite lacks");
  if (narrows(selection) && select_cases(suite, selection) != indices) {
    throw BadInput(
        "the run began with other cases; resume it without --filter, --caselist, --quick and "
        "--shard");
  }
  return indices;
}

std::string new_run_id() {
  std::random_device dice;
  return text("{:08x}{:08x}{:08x}{:08x}", dice(), dice(), dice(), dice());
}

Results new_results(const Suite& suite, const Selection& selection,
                    const std::vector<size_t>& of_all_shards, const std::vector<size_t>& own) {
  Results results{.version = kVersion,
                  .build = kBuildHash,
                  .layout = suite.layout(),
                  .host = this_host(),
                  .id = new_run_id(),
                  .started = utc_now(),
                  .selection = selection};
  for (const CaseInfo& info : suite.cases()) results.suite_cases.push_back(info.name);
  for (const size_t index : of_all_shards) {
    if (std::ranges::binary_search(own, index)) continue;
    results.in_other_shards.push_back(suite.cases()[index].name);
  }
  return results;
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

Exit run_into(ResultFolder& folder, RunOptions options, bool resuming) {
  ResultFolder::Earlier earlier;
  Results& results = earlier.results;
  if (resuming) {
    earlier = folder.read();
    inherit_options(results, options.selection);
  }

  check_frame_options(options);
  const Suite suite(source_of(options.selection));
  std::vector<size_t> indices;
  if (resuming) {
    indices = cases_to_resume(suite, options.selection, results);
  } else {
    Selection& selection = options.selection;
    const std::vector<size_t> of_all_shards = cases_of_all_shards(suite, selection);
    if (selection.shard) selection.shard = plain_shard(*selection.shard);
    indices = take_shard(of_all_shards, selection.shard.value_or("1/1"));
    results = new_results(suite, selection, of_all_shards, indices);
  }

  Agenda agenda{.careful = earlier.machine_restarted || !earlier.last_alone.empty()};
  results.selected.clear();
  for (const size_t index : indices) {
    const CaseInfo& info = suite.cases()[index];
    results.selected.push_back(info.name);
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

  supervise(suite, options, agenda, folder, results);
  try {
    folder.finish(results);
  } catch (const std::runtime_error& error) {
    throw CannotRun(text("{}; put that right, and --resume finishes the run", error.what()));
  }
  // An experiment could stop the machine again.
  if (agenda.careful) options.explain_seconds = 0;
  return conclude_run(options, results);
}

}  // namespace

Exit run_command(RunOptions options) {
  carry_on_if_a_worker(options);
  ResultFolder folder(options.out, "run");
  const bool resuming = is_resuming(options, folder);
  if (!resuming && folder.holds_a_run()) folder.notice().post_in_advance();
  try {
    return run_into(folder, std::move(options), resuming);
  } catch (const std::exception& error) {
    // A run that is resumed says for itself how far it has come.
    if (!resuming) folder.notice().record_failure(error);
    throw;
  }
}

}  // namespace tileproof
