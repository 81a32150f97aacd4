#include "base/errors.h"
#include "base/text.h"
#include "run/commands.h"
#include "run/console.h"
#include "run/explaining.h"
#include "run/own_files.h"
#include "run/result_folder.h"
#include "run/summary.h"
#include "run/worker_handle.h"

namespace tileproof {

Exit explain_command(RunOptions options) {
  carry_on_if_a_worker(options);
  if (!exists(text("{}/{}", options.out, kResultsFile)))
    throw BadInput(text("{} holds no run; name the folder of one, or of one shard", options.out));
  const ResultFolder folder(options.out, "run");
  const Results results = folder.read().results;
  Selection& selection = options.selection;
  if (!selection.device) selection.device = results.selection.device;
  selection.validate = results.selection.validate;
  selection.dry_run = results.selection.dry_run;
  Explanation explanation;
  try {
    explanation = explain_run(options, results);
  } catch (const CannotRun&) {
    folder.remove_reports();
    throw;
  }
  folder.remove_reports();
  if (explanation.causes.empty() && explanation.unexplained.empty()) {
    print_line("Nothing is failing, so there is nothing to explain");
    return Exit::nothing_failing;
  }
  print_causes(explanation, options.out, explanation.causes.size());
  print_line(text("Causes:  {}", causes_in_words(explanation, options.out)));
  return explanation.finished ? Exit::something_failing : Exit::unfinished;
}

}  // namespace tileproof
