#pragma once

#include <memory>

#include "plan/plan.h"
#include "reference/expected.h"

// The oracle: what a conforming device may make of a plan.
namespace tileproof::reference {

// Steps [first_step, end_step) of a plan, applied to what a device held before them.
struct Request {
  Plan plan;
  size_t first_step = 0;
  size_t end_step = SIZE_MAX;
  std::vector<Image> start;  // The poison patterns if empty.
  // The result for the steps before, which says what in `start` is undefined.
  std::shared_ptr<const Expected> earlier;
  bool start_is_exact = false;  // No attachment can be held more precisely than `start` has it.
  bool ideal_only = false;      // Leaves out the alternatives, for a picture.
  bool operator==(const Request&) const = default;
};

Expected render(const Request& request);
// The same, remembered for a while: the six paths ask for the same frames.
std::shared_ptr<const Expected> render_cached(Request request);
void forget_cached();

}  // namespace tileproof::reference
