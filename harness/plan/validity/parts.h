#pragma once

#include "base/text.h"
#include "plan/validate.h"

// What the files of validate() share. Each may rely on the checks that run before it.
namespace tileproof::validity {

template <class... Arguments>
void require(bool holds, fmt::format_string<const Arguments&...> otherwise,
             const Arguments&... arguments) {
  if (!holds) throw InvalidPlan(text(otherwise, arguments...));
}

// Puts the name of a part before what is wrong with it.
template <class Body>
void within(std::string_view kind, std::string_view name, Body body) {
  try {
    body();
  } catch (const InvalidPlan& error) {
    throw InvalidPlan(text("{} {:.80}: {}", kind, name, error.what()));
  }
}

inline bool is_index(int index, size_t count) {
  return index >= 0 && static_cast<size_t>(index) < count;
}

inline void require_view(const Plan& plan, int view) {
  require(is_index(view, plan.views.size()), "there is no view {}", view);
}

void require_distinct_names(std::vector<std::string> names, std::string_view of_what);
void require_amounts(size_t commands, size_t vertices);
void require_clear_value(Format format, const Vec4& value);

void check_resources(const Plan& plan);
void check_pass(const Plan& plan, const Pass& pass, Purpose purpose);
// In place of check_pass, for the pass that is this operation.
void check_multiview(const Plan& plan, size_t operation, Purpose purpose);
void check_mesh(const Plan& plan, const Pass& pass, const Draw& draw);
void check_draw(const Plan& plan, const Pass& pass, const Step& step, const Draw& draw,
                Purpose purpose);
void check_dispatch(const Plan& plan, const Dispatch& dispatch, Purpose purpose);
// What depends on the order of the operations.
void check_lifetimes(const Plan& plan);
void check_repetition(const Plan& plan);

}  // namespace tileproof::validity
