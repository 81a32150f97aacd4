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
  if (has_failures && !options.fail_fast && options.explain_seconds > 0 && !is_interrupted()) {
    try {
      explanation = explain_run(options, results);
    } catch (const std::exception& error) {
      print_error_line(text("tileproof: explaining stopped: {}", error.what()));
      explanation = explanation_in(options.out);
    }
  }
  return print_summary(results, options.out, explanation.value_or(Explanation{}));
}

}  // namespace tileproof
