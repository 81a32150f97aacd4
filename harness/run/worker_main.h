#pragma once

#include <atomic>

#include "run/channel.h"
#include "run/results.h"

// The inside of a worker: the only process of a run that loads the driver.
namespace tileproof {

// Which results of an attempt get their pictures written: the body of a run_case message.
enum class Keep : char { everything, if_failing, unless_failing, nothing };

// Memory shared with the supervisor, which can still read it when the worker is dead or stuck.
struct Witness {
  std::atomic<int> signal = 0;
  std::atomic<long> faulting_case = -1;
  std::atomic<long> case_on_gpu = -1;
  std::array<PhaseTotal, kPhaseNames.size()> phases{};
};

// Opens the device, answers with it, then runs the cases that it is sent until the channel ends.
void serve_cases(const Suite& suite, const RunOptions& options, MessageChannel& channel,
                 Witness& witness);

}  // namespace tileproof
