#pragma once

#include <array>
#include <string_view>

namespace tileproof {

// Where a run's time goes. `gpu` is recording, submitting and waiting.
enum class Phase { compile, gpu, reference, comparison, output };
inline constexpr std::array<std::string_view, 5> kPhaseNames{"compile", "gpu", "reference",
                                                             "comparison", "output"};

struct PhaseTotal {
  double seconds = 0;      // Summed over threads, so it can exceed the wall time.
  double cpu_seconds = 0;  // Of the calling threads; a driver's own threads are not in it.
};

// Adds its lifetime to a phase's total for this process. Timers do not nest.
class PhaseTimer {
 public:
  explicit PhaseTimer(Phase phase);
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;
  ~PhaseTimer();

  // Time that was spent waiting for another thread in the same phase.
  void leave_out(double seconds) { start_ += seconds; }

 private:
  Phase phase_;
  double start_;
  double cpu_start_;
};

PhaseTotal phase_total(Phase phase);

}  // namespace tileproof
