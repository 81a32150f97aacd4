// The part of the schedule that deals with host trouble, which is never a case's failed attempt.
#include <algorithm>

#include "base/text.h"
#include "run/schedule.h"

namespace tileproof {
namespace {

// So many with no case through call for a control at once, and not at the end of the run.
constexpr int kTroublesBeforeControl = 8;
constexpr int kFailedControlsInARow = 3;

constexpr auto kEveryCase = [](size_t) { return true; };

}  // namespace

void Schedule::meet_host_trouble(const Fault& trouble) {
  ++troubles_in_a_row_;
  const std::vector<Running> struck = std::exchange(running_, {});
  if (control_) {
    for (const Running& one : struck) {
      if (!drop_rerun(one.index)) waiting_.push_front(one.index);
    }
    return fail_control(trouble);
  }
  if (struck.size() > 1 && trouble.shortage != Shortage::none) jobs_ = struck.size() / 2;
  // Otherwise other cases, or what they left behind, may be the cause.
  if (struck.size() == 1 && worker_is_fresh_) {
    const auto [index, since] = struck.front();
    if (put_off_.strike(index, trouble, opening_seconds_ + clock_ - since)) {
      if (incident_ && incident_->blamed == index) blame_for_incident();
      return;
    }
  }
  for (auto one = struck.rbegin(); one != struck.rend(); ++one) suspects_.push_front(one->index);
}

// The case's attempt came to an end, with no host trouble.
void Schedule::note_progress(size_t index, Status status) {
  put_off_.acquit(index);
  if (control_ && control_->rerun == index) {  // It has failed after all, and is decided anew.
    control_->rerun.reset();
    quickest_pass_.reset();
  }
  if (status == Status::skip) return;  // That asks next to nothing of the machine.
  any_case_got_through_ = true;
  troubles_in_a_row_ = 0;
  failed_controls_ = 0;
}

void Schedule::plan_control() {
  if (!running_.empty() || !suspects_.empty()) return;
  if (done()) return settle_put_off();
  const bool is_due = waiting_.empty() || troubles_in_a_row_ >= kTroublesBeforeControl;
  if (is_due && !control_) control_.emplace();
}

std::optional<size_t> Schedule::start_control_case() {
  if (control_->has_case_through) return {};
  if (quickest_pass_) {
    control_->rerun = quickest_pass_->index;
    tallies_[quickest_pass_->index] = quickest_pass_->tally;
    return start(quickest_pass_->index, /*alone=*/true);
  }
  if (waiting_.empty()) return {};
  // Neighbours are alike, so each control looks in another part of the suite.
  const size_t parts_left = kFailedControlsInARow - failed_controls_;
  const auto far = waiting_.begin() + (waiting_.size() - 1) * parts_left / kFailedControlsInARow;
  const size_t index = *far;
  waiting_.erase(far);
  return start(index, /*alone=*/true);
}

// True if the case ran only as the control, and so keeps the result that it has.
bool Schedule::drop_rerun(size_t index) {
  if (!control_ || control_->rerun != index) return false;
  control_->rerun.reset();
  tallies_.erase(index);
  return true;
}

void Schedule::pass_control() {
  control_.reset();
  troubles_in_a_row_ = 0;
  if (!waiting_.empty()) return;
  for (const size_t index : put_off_.release()) suspects_.push_back(index);
}

void Schedule::fail_control(const Fault& fault) {
  control_.reset();
  put_off_.control_failed();
  if (++failed_controls_ < kFailedControlsInARow) return;
  leave_out(kEveryCase);
  give_up(text("{} again and again, whatever the case", fault.event));
}

// Those that are left met the trouble at every try. A limit that is too low is no case's doing.
void Schedule::settle_put_off() {
  const std::map<size_t, PutOff::Suspect> left = put_off_.take(kEveryCase);
  const bool nothing_can_run = left.size() > 1 && !any_case_got_through_;
  std::string event;
  size_t without_result = 0;
  for (const auto& [index, suspect] : left) {
    const auto tally = tallies_.find(index);
    const bool once_got_through = tally != tallies_.end();
    if (once_got_through && tally->second.failures > 0) {
      decide(index);
    } else if (once_got_through || nothing_can_run || suspect.controls_owed > 0 ||
               suspect.trouble.met_a_limit()) {
      event = suspect.trouble.event;
      ++without_result;
    } else {
      for (int i = 0; i < suspect.strikes; ++i) {
        count_fault(index, suspect.trouble, suspect.worker_seconds);
      }
      decide(index);
    }
  }
  if (without_result == 0) return;
  give_up(
      text("{} at every try of {} case{}", event, without_result, without_result == 1 ? "" : "s"));
}

}  // namespace tileproof
