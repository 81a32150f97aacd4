#include "run/conclusion.h"

#include "base/text.h"
#include "run/cause_files.h"
#include "run/console.h"
#include "run/explaining.h"
#include "run/interruption.h"
#include "run/summary.h"

namespace tileproof {

Exit conclude_run(const RunOptions& options, const Results& results) {
  const bool has_failures =
      std::ranges::any_of(results.cases, [](auto& each) { return is_failing(each.second.status); });
  std::optional<Explanation> explanation;
  RunOptions explaining = options;
  if (options.fail_fast || is_interrupted()) explaining.explain_seconds = 0;
  // With no time, it still brings the causes of an earlier sitting up to date.
  if (has_failures && (explaining.explain_seconds > 0 || explanation_in(options.out))) {
    try {
      explanation = explain_run(explaining, results);
    } catch (const std::exception& error) {
      print_error_line(text("tileproof: explaining stopped: {}", error.what()));
      explanation = explanation_in(options.out);
    }
  }
  return print_summary(results, options.out, explanation.value_or(Explanation{}));
}

}  // namespace tileproof
