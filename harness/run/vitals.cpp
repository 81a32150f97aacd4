#include "run/vitals.h"

#include <algorithm>
#include <ctime>
#include <thread>

#include "base/clock.h"

namespace tileproof {
namespace {

constexpr std::chrono::milliseconds kBeat{10};
// Of a longer gap between two beats, or between two looks at them, the rest was spent asleep.
constexpr double kLongestGapSeconds = 0.1;
constexpr double kNotedSleepSeconds = 1;

// Unlike now(), it runs on while the machine is suspended.
double seconds_since_boot() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

}  // namespace

void start_pulse(Vitals& vitals) {
  std::thread([&vitals, last = seconds_since_boot()]() mutable {
    while (true) {
      const double time = seconds_since_boot();
      if (time - last >= kNotedSleepSeconds) ++vitals.sleeps;
      last = time;
      // For the endings that no handler sees: a hang, a kill and _exit.
      if (has_neared_memory_limit()) vitals.note(Shortage::memory);
      ++vitals.beats;
      std::this_thread::sleep_for(kBeat);
    }
  }).detach();
}

AwakeClock::AwakeClock() : taken_at_(now()) {}

void AwakeClock::take_pulse(const Vitals& vitals) {
  const double time = now();
  still_ += std::min(time - taken_at_, kLongestGapSeconds);
  taken_at_ = time;
  const unsigned beats = vitals.beats;
  if (beats == beats_) return;
  beats_ = beats;
  awake_ += std::min(still_, kLongestGapSeconds);
  still_ = 0;
}

}  // namespace tileproof
