#include "run/worker_laboratory.h"

#include <algorithm>
#include <set>

#include "base/errors.h"
#include "run/device_text.h"

namespace tileproof {
namespace {

constexpr int kOpeningsBeforeGivingUp = 4;
constexpr size_t kMostSpareWorkers = 3;
constexpr size_t kJobsForEachSpare = 4;
constexpr double kLeastSecondsToAHang = 2;
constexpr double kSlownessOfAHang = 5;

// The cases are not needed, and the files that they came from may be gone.
RunOptions for_experiments(RunOptions options) {
  options.selection = {.validate = options.selection.validate,
                       .dry_run = options.selection.dry_run,
                       .device = options.selection.device};
  return options;
}

explain::Outcome outcome_of(const CaseRecord& record) {
  if (!is_failing(record.status)) return {.passed = record.status != Status::skip};
  if (record.cause.blame != Blame::driver) return {};
  return {false, explain::symptom_of(record.status, record.cause), record.cause, record.message};
}

}  // namespace

WorkerLaboratory::WorkerLaboratory(RunOptions options, const DeviceInfo& device,
                                   std::function<bool()> must_stop)
    : options_(for_experiments(std::move(options))),
      device_(device),
      must_stop_(std::move(must_stop)) {}

WorkerHandle::Event WorkerLaboratory::wait() {
  if (must_stop_()) throw explain::OutOfTime{};
  return workers_.front().wait();
}

void WorkerLaboratory::replace_worker() {
  workers_.pop_front();
  is_open_ = false;
}

void WorkerLaboratory::start_afresh() {
  if (is_open_) replace_worker();
}

void WorkerLaboratory::open_device() {
  for (int tries = 1; !is_open_;) {
    if (must_stop_()) throw explain::OutOfTime{};
    while (workers_.size() <= spares_) workers_.emplace_back(suite_, options_, mode_, cost_);
    const WorkerHandle::Event event = wait();
    if (const auto* device = std::get_if<DeviceInfo>(&event)) {
      require_same_device(device_, *device);
      is_open_ = true;
    } else if (const auto* fault = std::get_if<Fault>(&event)) {
      replace_worker();
      if (tries++ == kOpeningsBeforeGivingUp)
        throw CannotRun(fault->attempt_of(kNoCase).message + " while opening the device");
    }
  }
}

// A hang is looked for many times, so it must not take a whole timeout each time.
double WorkerLaboratory::timeout_for(Symptom expected) const {
  if (expected != Symptom::hang) return options_.timeout;
  return std::min(options_.timeout, kLeastSecondsToAHang + kSlownessOfAHang * slowest_seconds_);
}

std::vector<explain::Outcome> WorkerLaboratory::judge(const std::vector<Experiment>& experiments,
                                                      Symptom expected, const std::string& mode) {
  if (const Mode wanted = named<Mode>(mode).value_or(Mode::direct);
      wanted != std::exchange(mode_, wanted)) {
    workers_.clear();
    is_open_ = false;
  }
  std::vector<explain::Outcome> outcomes(experiments.size());
  std::deque<size_t> waiting;
  for (size_t i = 0; i < experiments.size(); ++i) waiting.push_back(i);
  std::set<size_t> running;
  // After a fault with several in flight, those run alone.
  size_t suspects = 0;
  const auto end_with = [&](const Fault& fault, size_t index) {
    outcomes[index] = outcome_of(fault.attempt_of(static_cast<long>(index)));
    std::erase_if(waiting, [&](size_t other) {
      return outcomes[other].was_left_out = experiments[other].frame == experiments[index].frame;
    });
  };
  // A failure of any kind is tried afresh once, and each crash takes a worker.
  const size_t wanted = expected == Symptom::crash ? kMostSpareWorkers : 1;
  spares_ = std::max(spares_, std::min(width() / kJobsForEachSpare, wanted));
  while (!waiting.empty() || !running.empty()) {
    open_device();
    WorkerHandle& worker = workers_.front();
    const auto may_be_slow = [&](size_t index) { return experiments[index].may_be_slow; };
    const bool needs_time =
        std::ranges::any_of(waiting, may_be_slow) || std::ranges::any_of(running, may_be_slow);
    worker.set_timeout(needs_time ? options_.timeout : timeout_for(expected));
    for (; !waiting.empty() && running.size() < (suspects > 0 ? 1 : width()); waiting.pop_front()) {
      worker.start_experiment(waiting.front(), experiments[waiting.front()]);
      running.insert(waiting.front());
    }
    const WorkerHandle::Event event = wait();
    if (const auto* finished = std::get_if<WorkerHandle::Finished>(&event)) {
      if (running.erase(finished->case_index) == 0) continue;
      outcomes[finished->case_index] = outcome_of(finished->record);
      slowest_seconds_ = std::max(slowest_seconds_, finished->record.seconds);
      suspects -= suspects > 0;
    } else if (const auto* fault = std::get_if<Fault>(&event)) {
      if (running.size() > 1 && fault->status == Status::crash &&
          running.erase(fault->named_case) > 0) {
        // It may not come again.
        waiting.insert(waiting.begin(), running.begin(), running.end());
        end_with(*fault, fault->named_case);
      } else if (running.size() == 1) {
        suspects -= suspects > 0;
        end_with(*fault, *running.begin());
      } else {
        waiting.insert(waiting.begin(), running.begin(), running.end());
        suspects = running.size();
      }
      running.clear();
      replace_worker();
    }
  }
  return outcomes;
}

}  // namespace tileproof
