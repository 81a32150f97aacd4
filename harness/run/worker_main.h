#pragma once

#include <atomic>

#include "base/activity.h"
#include "run/channel.h"
#include "run/fault.h"

// The inside of a worker: the only process of a run that loads the driver.
namespace tileproof {

// Which files of an attempt are written. Its bytes are the body of a run_case message.
struct Keep {
  bool frame;  // If it fails.
  bool pictures_if_failing;
  bool pictures_otherwise;
};

// Memory shared with the supervisor, which can still read it when the worker is dead or stuck.
struct Witness {
  std::atomic<bool> saw_signal = false;
  std::atomic<long> faulting_case = kNoCase;
  std::atomic<bool> signal_on_case_thread = false;
  std::atomic<long> case_on_gpu = kNoCase;
  Activity main_thread;  // It opens and closes the device.
  std::array<Activity, kMostJobs> case_threads;
  std::array<PhaseTotal, kPhaseNames.size()> phases{};
};

// Opens the device, answers with it, then runs the cases that it is sent until the channel ends.
void serve_cases(const Suite& suite, const RunOptions& options, MessageChannel& channel,
                 Witness& witness);

}  // namespace tileproof
