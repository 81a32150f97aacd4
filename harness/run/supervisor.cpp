#include "run/supervisor.h"

#include <cstdio>

#include "base/clock.h"
#include "base/errors.h"
#include "base/text.h"
#include "run/console.h"
#include "run/cost_meter.h"
#include "run/device_text.h"
#include "run/evidence.h"
#include "run/interruption.h"
#include "run/json_text.h"
#include "run/modes.h"
#include "run/post_mortem.h"
#include "run/reproduce.h"
#include "run/schedule.h"
#include "run/trouble_notes.h"
#include "run/worker_handle.h"

namespace tileproof {
namespace {

constexpr int kOpeningTries = 3;
constexpr int kOpeningsLostToTheHost = 8;
constexpr int kLostOpeningsWithNoWait = 5;  // Host trouble leaves the device as it was.
constexpr double kLongestRecoverySeconds = 5;
constexpr double kSaveSeconds = 1;
constexpr double kMostTimeSaving = 0.02;
constexpr uint64_t kPictureBytesInGroup = 16 << 20;

class Supervisor {
 public:
  Supervisor(const Suite& suite, const RunOptions& options, const Agenda& agenda,
             ResultFolder& folder, Results& results)
      : suite_(suite),
        options_(options),
        agenda_(agenda),
        folder_(folder),
        results_(results),
        meter_(results.cost, agenda.follows_another),
        troubles_(results.notes) {
    for (const auto& [name, record] : results.cases) count(record);
  }

  void run() {
    try {
      if (agenda_.follows_another) begin();
      // The first lap's device tells how many there are.
      for (lap_ = 0; lap_ < results_.laps() && !results_.stopped; ++lap_) run_lap();
    } catch (const std::exception& error) {
      const Shortage shortage = shortage_behind(error);
      if (!begun_ && shortage == Shortage::none) throw;
      worker_.reset();
      results_.stopped = shortage == Shortage::none ? error.what() : sentence(shortage);
      if (!begun_) throw CannotRun(*results_.stopped);
    }
    if (!begun_) throw CannotRun("interrupted before the device was open");
    clear_engine_of_the_drivers_breakdowns(suite_, results_);
    if (!results_.stopped) results_.stopped = gave_up_;
    if (results_.unfinished() == 0) results_.stopped.reset();
    results_.cost = meter_.total();
  }

 private:
  void run_lap() {
    plan_lap();
    // Even a run with nothing left to do opens the device, to see that it is the same.
    const bool is_last_chance = !begun_ && lap_ + 1 == results_.laps();
    if (schedule_->done() && !is_last_chance) return;
    if (!begun_ || !stop_reason()) open_device();
    while (!schedule_->done() && !stop_reason()) {
      worker_ ? step() : open_device();
    }
    if (!schedule_->done()) cut_short(*stop_reason());
    // The lap's last case may have another to run, and must not answer for what happens till then.
    if (agenda_.careful && begun_) folder_.announce("");
    if (worker_) close_device();
    if (!gave_up_) gave_up_ = schedule_->gave_up();
  }

  void plan_lap() {
    std::vector<size_t> indices = agenda_.cases;
    std::erase_if(indices, [&](size_t index) {
      return results_.laps_done(suite_.cases()[index].name) != lap_;
    });
    before_lap_.clear();
    done_in_lap_ = 0;
    for (const std::string& name : results_.selected) {
      if (const CaseRecord* record = results_.so_far(name)) before_lap_[name] = *record;
      done_in_lap_ += results_.laps_done(name) > lap_;
    }
    schedule_.emplace(suite_, indices, options_,
                      [this](size_t index, CaseRecord record) { enter(index, std::move(record)); });
  }

  std::optional<Mode> mode_of(size_t lap) const {
    if (!results_.rendering || lap >= results_.rendering->modes.size()) return {};
    return results_.rendering->modes[lap];
  }

  const CaseRecord* before_lap(size_t index) const {
    const auto found = before_lap_.find(suite_.cases()[index].name);
    return found == before_lap_.end() ? nullptr : &found->second;
  }

  std::optional<std::string> stop_reason() const {
    if (is_interrupted()) return "interrupted";
    if (options_.fail_fast && failing_now_ > 0) return std::string(kStoppedAtFirstFailure);
    return device_dead_;
  }

  void cut_short(const std::string& reason) {
    worker_.reset();
    results_.stopped = reason;
    // Otherwise a case in doubt is better left for --resume to settle.
    if (reason == device_dead_) schedule_->abandon();
  }

  // Each later lap takes about as long as the first.
  void keep_deadline() {
    const std::optional<double> deadline = agenda_.deadline;
    if (!deadline || lap_ > 0 || done_in_lap_ + unlisted() == 0 ||
        (now() - meter_.start()) * results_.laps() < *deadline - meter_.start())
      return;
    for (const size_t index : schedule_->take_unstarted())
      std::erase(results_.selected, suite_.cases()[index].name);
  }

  size_t unlisted() const { return results_.explored ? results_.explored->unlisted() : 0; }

  void step() {
    keep_deadline();
    if (schedule_->done()) return;
    while (const std::optional<size_t> index = schedule_->start_next()) {
      latest_ = suite_.cases()[*index].name;
      if (agenda_.careful) folder_.announce(latest_);
      worker_->start_case(*index, what_to_keep(*index));
    }
    const std::optional<Mode> mode = mode_of(lap_);
    show_progress(unlisted() + done_in_lap_, unlisted() + results_.selected.size(), failing_.size(),
                  mode ? text("{}: {}", name_of(*mode), latest_) : latest_);
    WorkerHandle::Event event = wait();
    schedule_->set_clock(worker_->awake_seconds());
    if (auto* finished = std::get_if<WorkerHandle::Finished>(&event)) {
      schedule_->case_finished(finished->case_index, std::move(finished->record));
    } else if (const auto* fault = std::get_if<Fault>(&event)) {
      replace_worker_after(*fault);
    }
    if (unsaved_ && now() >= next_save_) save();
  }

  WorkerHandle::Event wait() {
    WorkerHandle::Event event = worker_->wait();
    troubles_.count("the worker slept, and that time was not counted", worker_->take_sleeps());
    return event;
  }

  void replace_worker_after(const Fault& fault) {
    worker_.reset();
    if (fault.blame == Blame::host) {
      // If the machine goes down now, it is not the last case's doing.
      if (agenda_.careful) folder_.announce("");
      troubles_.count(fault.event);
    } else if (schedule_->is_idle()) {
      note_stray(fault, "idle", " while no case was running");
    }
    schedule_->worker_failed(fault);
    if (schedule_->host_is_unwell() && !schedule_->done()) wait_for_recovery();
  }

  void open_device() {
    std::string trouble;
    int failed = 0;
    int lost_to_host = 0;
    while (failed < kOpeningTries && lost_to_host < kOpeningsLostToTheHost && !is_interrupted()) {
      if (failed > 0 || lost_to_host > kLostOpeningsWithNoWait) wait_for_recovery();
      try {
        std::optional<Fault> fault = start_worker();
        if (!fault) return;
        fault->detail += " while opening the device";
        trouble = fault->attempt_of(kNoCase).message;
        if (fault->blame == Blame::host) {
          ++lost_to_host;
          troubles_.count(fault->event);
          schedule_->opening_met_host_trouble();
        } else {
          if (schedule_->done()) throw CannotRun(trouble);
          ++failed;
          schedule_->opening_failed(*fault);
        }
      } catch (const std::runtime_error& error) {
        if (!begun_) throw;
        ++failed;
        trouble = error.what();
      }
      worker_.reset();
    }
    if (is_interrupted()) return;
    const std::string reason =
        text("the device did not open in {} tries: {}", failed + lost_to_host, trouble);
    // Old results are worth more than a record of this.
    const bool would_replace = options_.overwrite && folder_.holds_a_run();
    if (!begun_ && (would_replace || schedule_->done())) throw CannotRun(reason);
    begin();
    device_dead_ = reason;
  }

  // A GPU reset takes a moment.
  void wait_for_recovery() const {
    const double until = now() + std::min(options_.timeout / 10, kLongestRecoverySeconds);
    while (now() < until && !is_interrupted()) usleep(10'000);
  }

  std::optional<Fault> start_worker() {
    // Before the driver is known, every switch is set for the first lap.
    worker_.emplace(suite_, options_, mode_of(lap_).value_or(Mode::direct), meter_.of_workers());
    while (!is_interrupted()) {
      WorkerHandle::Event event = wait();
      if (const auto* fault = std::get_if<Fault>(&event)) return *fault;
      if (const auto* device = std::get_if<DeviceInfo>(&event)) {
        // When a GPU drops off the bus, the next best device must not finish its run.
        if (results_.device) require_same_device(*results_.device, *device);
        take_rendering_on(*device);
        results_.device = *device;
        begin();
        schedule_->worker_opened(worker_->awake_seconds());
        return {};
      }
    }
    worker_.reset();
    return {};
  }

  void take_rendering_on(const DeviceInfo& device) {
    const std::optional<Rendering> rendering = rendering_on(device);
    if (rendering && results_.rendering) {
      const std::string before = valid_utf8(settings_in_words(*results_.rendering));
      const std::string after = valid_utf8(settings_in_words(*rendering));
      if (before != after) {
        throw BadInput(
            text("the run began with {} for the driver's tiling and cannot go on with {}", before,
                 after));
      }
    }
    results_.rendering = rendering;
  }

  void note_stray(const Fault& fault, const char* when, const char* in_words) {
    const std::optional<Mode> mode = mode_of(lap_);
    results_.notes.push_back(fault.attempt_of(kNoCase).message + in_words +
                             (mode ? text(", in {} rendering", name_of(*mode)) : ""));
    if (fault.blame == Blame::driver) results_.stray_faults.emplace_back(when);
  }

  void close_device() {
    if (const std::optional<Fault> fault = worker_->close(is_interrupted)) {
      note_stray(*fault, "closing", " while closing the device");
    }
    worker_.reset();
  }

  // Not sooner, so that a mistyped device costs no earlier results.
  void begin() {
    if (begun_) return;
    if (options_.overwrite) folder_.clear();
    if (const std::optional<size_t> index = agenda_.stopped_the_machine) {
      CaseRecord record =
          Fault{.event = "the machine went down while this case ran alone"}.attempt_of(*index);
      record.failed_attempts = 1;
      add_result(*index, results_.laps_done(suite_.cases()[*index].name), std::move(record));
    }
    folder_.begin(results_);
    begun_ = true;
    next_save_ = now() + kSaveSeconds;
  }

  // Files are written only for an attempt that would become the case's record.
  Keep what_to_keep(size_t index) {
    const bool room = picture_bytes_[group_of(suite_.cases()[index].name)] < kPictureBytesInGroup;
    const CaseRecord* kept = schedule_->kept_attempt(index);
    const CaseRecord* earlier = before_lap(index);
    const bool has_failed =
        (kept && is_failing(kept->status)) || (earlier && keeps_its_evidence(*earlier));
    return {.frame = !has_failed,
            .pictures_if_failing = room && !has_failed,
            .pictures_otherwise = !kept && !(earlier && earlier->mode)};
  }

  void enter(size_t index, CaseRecord record) {
    failing_now_ += is_failing(record.status);
    unsaved_ = true;
    done_in_lap_ += results_.laps_done(suite_.cases()[index].name) == lap_;
    folder_.append(add_result(index, lap_, std::move(record)));
  }

  const CaseRecord& add_result(size_t index, size_t lap, CaseRecord record) {
    const CaseInfo& info = suite_.cases()[index];
    record.name = info.name;
    if (record.fatal_frame && results_.device) {
      hold_post_mortem(suite_, index, *results_.device, options_, record);
    }
    record.topic = info.topic;
    for (const auto& [option, value] : info.options) record.traits[option] = value;
    if (const std::optional<Mode> mode = mode_of(lap)) name_the_mode(record, *mode);
    if (is_failing(record.status)) {
      record.reproduce = reproduce_command(options_, results_, record);
    }
    count(record);
    const CaseRecord* earlier = before_lap(index);
    return results_.enter(earlier ? joined_modes(*earlier, record, options_.out) : record);
  }

  void count(const CaseRecord& record) {
    if (!is_failing(record.status)) return;
    failing_.insert(record.name);
    picture_bytes_[group_of(record.name)] += picture_bytes(options_.out, record);
  }

  void save() {
    const double start = now();
    results_.cost = meter_.total();
    folder_.save(results_);
    unsaved_ = false;
    next_save_ = now() + std::max(kSaveSeconds, (now() - start) / kMostTimeSaving);
  }

  const Suite& suite_;
  const RunOptions& options_;
  const Agenda& agenda_;
  ResultFolder& folder_;
  Results& results_;
  CostMeter meter_;
  TroubleNotes troubles_;
  size_t lap_ = 0;
  size_t done_in_lap_ = 0;
  std::map<std::string, CaseRecord> before_lap_;
  std::optional<Schedule> schedule_;
  std::optional<std::string> gave_up_;
  std::optional<WorkerHandle> worker_;

  bool begun_ = false;
  bool unsaved_ = false;
  double next_save_ = 0;
  std::set<std::string> failing_;
  size_t failing_now_ = 0;  // Leaves out those from before --resume.
  std::string latest_;
  std::optional<std::string> device_dead_;
  std::map<std::string, uint64_t> picture_bytes_;
};

}  // namespace

void supervise(const Suite& suite, const RunOptions& options, const Agenda& agenda,
               ResultFolder& folder, Results& results) {
  catch_interruptions();
  Supervisor(suite, options, agenda, folder, results).run();
}

}  // namespace tileproof
