#include "run/schedule.h"

#include <algorithm>

#include "base/text.h"

namespace tileproof {
namespace {

constexpr int kSerialCases = 16;
constexpr int kHangsInGroup = 4;
constexpr int kHangsInRun = 12;
constexpr int kExploredFramesForEachHang = 10;
// So many in one frame are no chance.
constexpr size_t kSteadyCrashes = 3;
constexpr size_t kSteadyHangs = 2;

// Of a case's attempts, the first of the gravest kind is kept.
int gravity(Status status) {
  if (status == Status::skip) return 0;
  return std::min(static_cast<int>(status), static_cast<int>(Status::crash)) + 1;
}

}  // namespace

bool Schedule::Tally::is_erratic() const {
  const bool has_moved =
      std::ranges::adjacent_find(fatal_frames, std::not_equal_to{}) != fatal_frames.end();
  return faults > 0 && (faults < attempts || has_moved);
}

Schedule::Schedule(const Suite& suite, const std::vector<size_t>& indices,
                   const RunOptions& options, Decided decided)
    : suite_(suite),
      jobs_(options.jobs),
      repeat_(options.selection.repeat.value_or(1)),
      timeout_(options.timeout),
      is_exploring_(!options.selection.seeds.empty()),
      decided_(std::move(decided)),
      waiting_(indices.begin(), indices.end()) {}

std::optional<size_t> Schedule::start_next() {
  if (control_ && running_.empty() && suspects_.empty()) {
    if (const std::optional<size_t> index = start_control_case()) return index;
    if (clock_ < put_off_.control_seconds()) return {};
    pass_control();
  }
  const bool alone = !suspects_.empty() || serial_cases_left_ > 0;
  if (!running_.empty()) {
    // With an overdue case the others drain away, which leaves it no one to hide behind.
    const bool overdue = clock_ - running_.front().since > timeout_;
    if (alone || running_alone_ || overdue || running_.size() >= jobs_) return {};
  }
  std::deque<size_t>& queue = suspects_.empty() ? waiting_ : suspects_;
  if (queue.empty()) return {};
  const size_t index = queue.front();
  queue.pop_front();
  return start(index, alone);
}

size_t Schedule::start(size_t index, bool alone) {
  running_alone_ = alone;
  running_.push_back({index, clock_});
  return index;
}

const CaseRecord* Schedule::kept_attempt(size_t index) const {
  const auto found = tallies_.find(index);
  return found != tallies_.end() && found->second.kept ? &*found->second.kept : nullptr;
}

void Schedule::case_finished(size_t index, CaseRecord record) {
  const auto finished = std::ranges::find(running_, index, &Running::index);
  if (finished == running_.end()) return;
  if (incident_) incident_->seconds_alone += clock_ - finished->since;
  running_.erase(finished);
  worker_is_fresh_ = false;
  if (control_ && record.status != Status::skip) control_->has_case_through = true;
  if (!is_failing(record.status) && drop_rerun(index)) return;
  note_progress(index, record.status);
  serial_cases_left_ = std::max(serial_cases_left_ - 1, 0);
  const bool closes_incident = incident_ && incident_->blamed == index;
  if (closes_incident) close_incident();
  count(index, std::move(record));
  decide_or_repeat(index);
  if (closes_incident) limit_hangs(index);
  plan_control();
}

void Schedule::worker_failed(const Fault& fault) {
  if (fault.blame == Blame::host) {
    meet_host_trouble(fault);
  } else if (running_.size() == 1) {
    note_progress(running_.front().index, fault.status);
    fault_alone(fault);
  } else if (running_.size() > 1) {
    fault_in_company(fault);
  } else if (control_) {
    fail_control(fault);
  }
  worker_is_fresh_ = true;
  plan_control();
}

void Schedule::fault_alone(const Fault& fault) {
  const auto [index, since] = running_.front();
  running_.clear();
  if (incident_ && incident_->fault.status == fault.status) {
    incident_->repeated = true;
    if (incident_->blamed == index || worker_is_fresh_) {
      count_fault(index, fault, clock_ - since);  // The incident was its first attempt.
    }
  }
  count_fault(index, fault, clock_ - since);
  if (incident_ && incident_->blamed == index) close_incident();

  Tally& tally = tallies_[index];
  tally.fatal_frames.push_back(*fault.attempt_of(static_cast<long>(index)).fatal_frame);
  const bool is_confirmed = tally.faults > 1 || serial_cases_left_ > 0;
  if (is_confirmed) serial_cases_left_ = kSerialCases;
  if (is_confirmed && !may_yet_be_the_engines(index, fault.status)) {
    decide(index);
  } else {
    suspects_.push_front(index);
  }
  if (fault.status == Status::timeout) {
    ++hangs_;
    ++hangs_in_group_[group(index)];
    limit_hangs(index);
  }
}

// A case's first frame has generated functions.
bool Schedule::may_yet_be_the_engines(size_t index, Status status) const {
  const Tally& tally = tallies_.at(index);
  return suite_.cases()[index].repeats_with_engine_functions && tally.fatal_frames[0] > 0 &&
         !tally.is_erratic() &&
         tally.fatal_frames.size() < (status == Status::timeout ? kSteadyHangs : kSteadyCrashes);
}

void Schedule::fault_in_company(const Fault& fault) {
  const auto named = std::find_if(running_.begin(), running_.end(), [&](const Running& one) {
    return static_cast<long>(one.index) == fault.named_case;
  });
  const Running blamed = named != running_.end() ? *named : running_.front();
  incident_ = {fault, blamed.index, clock_ - blamed.since, running_.size()};
  if (named == running_.end()) {
    incident_->fault.detail +=
        text(" (no case was named; this was the oldest of {} in flight)", running_.size());
  }
  // The blamed case goes last, when it is known whether another was the cause.
  for (const Running& one : running_) {
    if (one.index != blamed.index) suspects_.push_back(one.index);
  }
  suspects_.push_back(blamed.index);
  running_.clear();
  if (fault.status == Status::timeout) {
    ++hangs_;
    ++hangs_in_group_[group(blamed.index)];
  }
}

void Schedule::close_incident() {
  const bool only_crowded = incident_->fault.status == Status::timeout && !incident_->repeated &&
                            incident_->seconds_alone > timeout_ / 2;
  if (!only_crowded) return blame_for_incident();
  // Cases this slow can fill a timeout just by taking turns.
  jobs_ = std::max<size_t>(incident_->company / 2, 1);
  --hangs_;
  --hangs_in_group_[group(incident_->blamed)];
  incident_.reset();
}

void Schedule::blame_for_incident() {
  if (!incident_->repeated) count_fault(incident_->blamed, incident_->fault, incident_->seconds);
  incident_.reset();
}

void Schedule::opening_failed(const Fault& fault) {
  const std::deque<size_t>& queue = suspects_.empty() ? waiting_ : suspects_;
  const size_t next = queue.empty() ? *put_off_.first_waiting() : queue.front();
  count(incident_ ? incident_->blamed : next, fault.attempt_of(kNoCase));
}

void Schedule::count(size_t index, CaseRecord attempt) {
  Tally& tally = tallies_[index];
  ++tally.attempts;
  tally.failures += is_failing(attempt.status);
  if (!tally.kept || gravity(attempt.status) > gravity(tally.kept->status)) {
    tally.kept = std::move(attempt);
  }
}

void Schedule::count_fault(size_t index, const Fault& fault, double seconds) {
  CaseRecord attempt = fault.attempt_of(static_cast<long>(index));
  attempt.seconds = seconds;
  count(index, std::move(attempt));
  ++tallies_[index].faults;
}

void Schedule::decide_or_repeat(size_t index) {
  const Tally& tally = tallies_[index];
  const CaseRecord& kept = *tally.kept;
  const int wanted = std::max(repeat_, tally.failures > 0 ? 2 : 1);
  // The validator speaks of a pipeline once, so a rerun that reused it would seem to pass.
  // An engine's wrong values have been repeated already.
  const bool is_final = kept.status == Status::skip ||
                        (kept.status == Status::fail && kept.cause.blame == Blame::suite) ||
                        (kept.cause.blame == Blame::layout && kept.cause.basis);
  if (tally.attempts >= wanted || is_final) return decide(index);
  waiting_.push_front(index);
}

void Schedule::decide(size_t index) {
  Tally tally = std::move(tallies_.extract(index).mapped());
  CaseRecord& record = *tally.kept;
  record.attempts = tally.attempts;
  record.failed_attempts = tally.failures;
  record.is_erratic = tally.is_erratic();
  if (tally.failures > 0 && tally.failures < tally.attempts) {
    // A call that fails only now and then is not the fault of the shader that it was given.
    if (record.cause.blame == Blame::layout && !record.cause.basis)
      record.cause.blame = Blame::driver;
    record.status = Status::flake;
    record.message =
        text("failed {} of {} attempts: {}", tally.failures, tally.attempts, record.message);
  }
  if ((record.status == Status::pass || record.status == Status::ran) &&
      (!quickest_pass_ || record.seconds < quickest_pass_->tally.kept->seconds)) {
    quickest_pass_ = {index, tally};
  }
  ++decided_count_;
  decided_(index, std::move(record));
}

void Schedule::limit_hangs(size_t index) {
  // Random frames have little in common, so one that hangs says nothing of the next.
  if (is_exploring_ &&
      (hangs_ < kHangsInRun || hangs_ * kExploredFramesForEachHang <= decided_count_))
    return;
  const std::string hanging = group(index);
  if (hangs_ >= kHangsInRun) {
    const std::string reason = text("the driver hung {} times", hangs_);
    if (leave_out([](size_t) { return true; })) give_up(reason);
  } else if (hangs_in_group_[hanging] >= kHangsInGroup) {
    const std::string reason =
        text("the driver hung {} times in {}", hangs_in_group_[hanging], hanging);
    if (leave_out([&](size_t other) { return group(other) == hanging; })) give_up(reason);
  }
}

void Schedule::give_up(const std::string& reason) {
  gave_up_ = gave_up_ ? text("{}; {}", *gave_up_, reason) : reason;
}

std::vector<size_t> Schedule::take_unstarted() {
  const auto is_unstarted = [&](size_t index) { return !tallies_.contains(index); };
  std::vector<size_t> taken;
  std::ranges::copy_if(waiting_, std::back_inserter(taken), is_unstarted);
  std::erase_if(waiting_, is_unstarted);
  return taken;
}

void Schedule::abandon() {
  for (const Running& one : running_) waiting_.push_front(one.index);
  running_.clear();
  leave_out([](size_t) { return true; });
}

bool Schedule::leave_out(const std::function<bool(size_t)>& unwanted) {
  for (const auto& [index, suspect] : put_off_.take(unwanted)) waiting_.push_back(index);
  size_t left_out = 0;
  if (incident_ && unwanted(incident_->blamed)) blame_for_incident();
  for (std::deque<size_t>* queue : {&suspects_, &waiting_}) {
    for (const size_t index : *queue) {
      const auto tally = tallies_.find(index);
      if (unwanted(index) && tally != tallies_.end() && tally->second.failures > 0) decide(index);
    }
    left_out += std::erase_if(*queue, unwanted);
  }
  return left_out > 0;
}

}  // namespace tileproof
