#pragma once

#include <deque>

#include "explain/laboratory.h"
#include "run/worker_handle.h"

namespace tileproof {

// Experiments in worker processes, on the device of a run. Only one worker renders at a time.
class WorkerLaboratory : public explain::Laboratory {
 public:
  // `must_stop` is asked many times a second.
  WorkerLaboratory(RunOptions options, const DeviceInfo& device, std::function<bool()> must_stop);

  std::vector<explain::Outcome> judge(const std::vector<Experiment>& experiments, Symptom expected,
                                      const std::string& mode) override;
  void start_afresh() override;
  size_t width() const override { return options_.jobs; }

 private:
  WorkerHandle::Event wait();
  void open_device();
  void replace_worker();
  double timeout_for(Symptom expected) const;

  const RunOptions options_;
  const DeviceInfo& device_;
  const std::function<bool()> must_stop_;
  const Suite suite_;
  Cost cost_;
  Mode mode_ = Mode::direct;
  // The first is in use. The others open the device meanwhile, which can take longer than a frame.
  std::deque<WorkerHandle> workers_;
  bool is_open_ = false;
  size_t spares_ = 0;
  double slowest_seconds_ = 0;
};

}  // namespace tileproof
