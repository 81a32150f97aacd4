#include <algorithm>
#include <set>

#include "base/errors.h"
#include "base/text.h"
#include "run/commands.h"
#include "run/selection.h"
#include "run/sitting.h"

namespace tileproof {
namespace {

bool narrows(const Selection& selection) {
  return !selection.filter.empty() || selection.caselist || selection.quick || selection.shard ||
         selection.layout_only;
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
        "the run began with other cases; resume it without --filter, --caselist, --quick, "
        "--layout-only and --shard");
  }
  return indices;
}

Results results_for(const Suite& suite, const Selection& selection,
                    const std::vector<size_t>& of_all_shards, const std::vector<size_t>& own) {
  Results results = new_results(selection);
  results.layout = suite.layout();
  results.users_layout = suite.users_layout();
  for (const CaseInfo& info : suite.cases()) results.suite_cases.push_back(info.name);
  for (const size_t index : of_all_shards) {
    if (std::ranges::binary_search(own, index)) continue;
    results.in_other_shards.push_back(suite.cases()[index].name);
  }
  return results;
}

Exit run_into(ResultFolder& folder, RunOptions options, bool resuming) {
  ResultFolder::Earlier earlier;
  Results& results = earlier.results;
  if (resuming) {
    earlier = folder.read();
    if (results.explored)
      throw BadInput("the run is an exploration; `explore --resume` finishes it");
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
    results = results_for(suite, selection, of_all_shards, indices);
  }

  results.selected.clear();
  for (const size_t index : indices) results.selected.push_back(suite.cases()[index].name);
  const Agenda agenda = take_up(suite, indices, earlier, options, folder);
  supervise(suite, options, agenda, folder, results);
  return end_sitting(folder, options, agenda, results);
}

}  // namespace

Exit run_command(RunOptions options) { return hold_sitting(std::move(options), run_into); }

}  // namespace tileproof
