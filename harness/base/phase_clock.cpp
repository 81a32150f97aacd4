#include "base/phase_clock.h"

#include <ctime>
#include <mutex>

#include "base/clock.h"

namespace tileproof {
namespace {

std::mutex totals_mutex;
std::array<PhaseTotal, kPhaseNames.size()> totals;

double thread_cpu_seconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) * 1e-9;
}

}  // namespace

PhaseTimer::PhaseTimer(Phase phase)
    : phase_(phase), start_(now()), cpu_start_(thread_cpu_seconds()) {}

PhaseTimer::~PhaseTimer() {
  const double elapsed = now() - start_;
  const double cpu = thread_cpu_seconds() - cpu_start_;
  const std::scoped_lock lock(totals_mutex);
  totals[static_cast<size_t>(phase_)].seconds += elapsed;
  totals[static_cast<size_t>(phase_)].cpu_seconds += cpu;
}

PhaseTotal phase_total(Phase phase) {
  const std::scoped_lock lock(totals_mutex);
  return totals[static_cast<size_t>(phase)];
}

}  // namespace tileproof
