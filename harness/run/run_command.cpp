#include <set>

#include "base/clock.h"
#include "base/errors.h"
#include "base/text.h"
#include "run/build_identity.h"
#include "run/commands.h"
#include "run/selection.h"
#include "run/summary.h"
#include "run/supervisor.h"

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
  if (selection.frame && !before.frame) {
    throw BadInput("the run began without --frame and cannot go on with it");
  }
  if (selection.path && selection.path != before.path) {
    throw BadInput(
        text("the run began without --path {} and cannot go on with it", name_of(*selection.path)));
  }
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

}  // namespace

Exit run_command(RunOptions options) {
  ResultFolder folder(options.out);
  const bool resuming = options.resume && folder.holds_a_run();
  if (folder.holds_a_run() && !options.resume && !options.overwrite) {
    throw BadInput(
        text("{} holds an earlier run; add --resume to finish it or --overwrite to "
             "replace it, or choose another --out",
             options.out));
  }
  ResultFolder::Earlier earlier;
  Results& results = earlier.results;
  if (resuming) {
    earlier = folder.read();
    inherit_options(results, options.selection);
  }

  check_frame_options(options);
  const Suite suite(source_of(options.selection));
  const std::vector<size_t> indices = resuming ? cases_to_resume(suite, options.selection, results)
                                               : select_cases(suite, options.selection);
  if (!resuming) {
    results = {.version = kVersion,
               .build = kBuildHash,
               .layout = suite.layout(),
               .started = utc_now(),
               .selection = options.selection};
  }

  Agenda agenda{.careful = earlier.machine_restarted || !earlier.last_alone.empty()};
  results.selected.clear();
  for (const size_t index : indices) {
    const CaseInfo& info = suite.cases()[index];
    results.selected.push_back(info.name);
    if (results.cases.contains(info.name)) continue;
    if (earlier.machine_restarted && info.name == earlier.last_alone) {
      agenda.stopped_the_machine = index;
    } else {
      agenda.cases.push_back(index);
    }
  }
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
  return print_summary(results, options.out);
}

}  // namespace tileproof
