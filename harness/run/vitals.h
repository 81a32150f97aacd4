#pragma once

#include <atomic>

#include "base/shortage.h"

// How a child process is faring, apart from its work. A pulse tells when it is awake, since neither
// a freezer nor a suspend sends a signal.
namespace tileproof {

// In memory that the two processes share.
struct Vitals {
  std::atomic<unsigned> beats = 0;
  std::atomic<int> sleeps = 0;  // Of a second or more.
  std::atomic<int> fatal_signal = 0;
  std::atomic<Shortage> shortage = Shortage::none;

  // Keeps the first. Safe in a signal handler.
  void note(Shortage found) {
    Shortage none = Shortage::none;
    shortage.compare_exchange_strong(none, found);
  }
};

// In the child, for the rest of its life: beats on a thread of its own, which stays out of the
// driver and so goes on through a hang.
void start_pulse(Vitals& vitals);

// In the parent: the time in which both processes were awake.
class AwakeClock {
 public:
  AwakeClock();

  // To be called many times a second.
  void take_pulse(const Vitals& vitals);

  double seconds() const { return awake_; }
  // For how long the parent has been awake and felt no beat.
  double seconds_still() const { return still_; }

 private:
  unsigned beats_ = 0;
  double taken_at_;
  double awake_ = 0;
  double still_ = 0;
};

}  // namespace tileproof
