#pragma once

#include <ctime>

#include "base/clock.h"
#include "run/results.h"

namespace tileproof {

// Adds what this process and its workers use from now on to what a run has used so far.
class CostMeter {
 public:
  // The processor time from before now is added too, unless it has been counted.
  CostMeter(const Cost& earlier, bool has_counted_own_time)
      : earlier_(earlier), counted_clock_(has_counted_own_time ? std::clock() : 0) {}

  double start() const { return start_; }
  Cost& of_workers() { return of_workers_; }
  Cost total() const;

 private:
  double start_ = now();
  Cost earlier_;
  std::clock_t counted_clock_;
  Cost of_workers_;
};

}  // namespace tileproof
