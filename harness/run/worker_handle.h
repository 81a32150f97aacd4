#pragma once

#include "run/child.h"
#include "run/worker_main.h"

namespace tileproof {

// The supervisor's hold on a worker process.
class WorkerHandle {
 public:
  // What the process used is added to `cost` when it is over.
  WorkerHandle(const Suite& suite, const RunOptions& options, Mode mode, Cost& cost);
  WorkerHandle(const WorkerHandle&) = delete;
  WorkerHandle& operator=(const WorkerHandle&) = delete;
  ~WorkerHandle();

  struct Nothing {};
  struct Finished {
    size_t case_index;
    CaseRecord record;
  };
  using Event = std::variant<Nothing, DeviceInfo, Finished, Fault>;

  // Waits a moment for news. A worker that owes some, and has had none for a whole timeout, has
  // hung. The first news is its device or a fault; if it would not open the device, this throws
  // why.
  Event wait();

  double awake_seconds() const { return child_.awake_seconds(); }
  // How often it has slept since this was last asked.
  int take_sleeps();

  void start_case(size_t index, Keep keep);
  void start_experiment(size_t number, const Experiment& experiment);
  void set_timeout(double seconds) { timeout_ = seconds; }

  // Lets an idle worker close its device. Gives the fault if that goes wrong.
  std::optional<Fault> close(const std::function<bool()>& give_up);

 private:
  void send(const Message& request);
  Event decode(const Message& message) const;
  Fault hang();
  Fault death();
  Fault with_whereabouts(Fault fault) const;

  double timeout_;
  Cost& cost_;
  SharedPage<Witness> witness_;
  Child child_;
  double last_news_ = 0;  // On the child's clock.
  int news_owed_ = 1;     // Its device at first, then its cases, and at last its end.
  int sleeps_taken_ = 0;
};

// Does not return in a worker that has started afresh.
void carry_on_if_a_worker(RunOptions options);

}  // namespace tileproof
