#pragma once

#include <memory>
#include <tuple>

#include "reference/contents.h"

// The oracle: what a conforming device may make of a plan's passes.
namespace tileproof::reference {

// Steps [first_step, end_step) of a valid plan, applied to what a device held before them. They
// have one size and sample count, nothing else comes between them, and none samples what another
// draws.
struct Request {
  Plan plan;
  size_t first_step = 0;
  size_t end_step = SIZE_MAX;
  std::vector<Contents> start;    // By plane; the first contents where it is too short.
  bool stores_last_pass = false;  // Whatever its store operations say.
  bool start_is_exact = false;    // No attachment can be held more precisely than `start` has it.
  bool ideal_only = false;        // Leaves out the alternatives, for a picture.

  auto manner() const {
    return std::tuple(first_step, end_step, stores_last_pass, start_is_exact, ideal_only,
                      start.size());
  }
  // The cheapest test comes first, since most requests in a cache have one of a few plans.
  bool operator==(const Request& other) const {
    return manner() == other.manner() && start == other.start && plan == other.plan;
  }
};

// The planes that a step's part of the result covers: its pass's, with as many samples as it has.
std::vector<int> planes_drawn(const Plan& plan, const Pass& pass, const Step& step);

Expected render(const Request& request);
// The same, remembered for a while: the six paths ask for the same frames.
std::shared_ptr<const Expected> render_cached(Request request);
void forget_cached();
// The last result that is too large for the cache is kept apart, until the next or until this.
void forget_large();

}  // namespace tileproof::reference
