#pragma once

#include <deque>
#include <functional>

#include "run/put_off.h"

namespace tileproof {

// Decides which case runs next and what its attempts add up to, by the rules in docs/running.md.
// It knows nothing of processes or files.
class Schedule {
 public:
  using Decided = std::function<void(size_t case_index, CaseRecord record)>;

  Schedule(const Suite& suite, const std::vector<size_t>& indices, const RunOptions& options,
           Decided decided);

  bool done() const { return nothing_at_hand() && !put_off_.first_waiting(); }

  // The schedule's clock is the time for which the present worker has been awake.
  void worker_opened(double seconds) { opening_seconds_ = clock_ = seconds; }
  void set_clock(double seconds) { clock_ = seconds; }

  // A case to start now, if there is room for one.
  std::optional<size_t> start_next();

  // The attempt that would stand for the case if it were decided now.
  const CaseRecord* kept_attempt(size_t index) const;

  void case_finished(size_t index, CaseRecord record);
  void worker_failed(const Fault& fault);

  bool is_idle() const { return running_.empty(); }

  // Host trouble has struck even the control, so the machine needs a moment.
  bool host_is_unwell() const { return failed_controls_ > 0; }

  // Counts a crash or hang in opening the device against the case that last brought the device
  // down, if that one is still undecided, and otherwise against the next.
  void opening_failed(const Fault& fault);
  void opening_met_host_trouble() { put_off_.control_failed(); }

  // Leaves out the cases that have had no attempt, and returns them.
  std::vector<size_t> take_unstarted();

  // Ends the run. Cases that have failed are decided by what is known, and the rest not at all.
  void abandon();

  // Why hangs or host trouble made it leave cases out, if they did.
  const std::optional<std::string>& gave_up() const { return gave_up_; }

 private:
  struct Tally {
    int attempts = 0;
    int failures = 0;
    int faults = 0;
    std::vector<size_t> fatal_frames;  // Of each fault that it met alone.
    std::optional<CaseRecord> kept;

    // It broke down in some attempts only, or in different frames.
    bool is_erratic() const;
  };
  struct Running {
    size_t index;
    double since;
  };
  // A fault with several cases in flight, which is open until each has run alone.
  struct Incident {
    Fault fault;
    size_t blamed;  // Takes it as a flake if no case repeats it.
    double seconds;
    size_t company;
    bool repeated = false;
    double seconds_alone = 0;
  };

  // See PutOff.
  struct Control {
    bool has_case_through = false;
    std::optional<size_t> rerun;  // Its case, if that already has a result.
  };
  struct Passed {
    size_t index;
    Tally tally;
  };

  bool nothing_at_hand() const { return waiting_.empty() && suspects_.empty() && running_.empty(); }
  size_t start(size_t index, bool alone);

  // In schedule_host.cpp.
  void meet_host_trouble(const Fault& trouble);
  void note_progress(size_t index, Status status);
  void plan_control();
  std::optional<size_t> start_control_case();
  bool drop_rerun(size_t index);
  void pass_control();
  void fail_control(const Fault& fault);
  void settle_put_off();

  void give_up(const std::string& reason);
  void fault_alone(const Fault& fault);
  bool may_yet_be_the_engines(size_t index, Status status) const;
  void fault_in_company(const Fault& fault);
  void blame_for_incident();
  void close_incident();
  void count(size_t index, CaseRecord attempt);
  void count_fault(size_t index, const Fault& fault, double seconds);
  void decide_or_repeat(size_t index);
  void decide(size_t index);
  void limit_hangs(size_t index);
  // True if there were any.
  bool leave_out(const std::function<bool(size_t)>& unwanted);
  std::string group(size_t index) const { return group_of(suite_.cases()[index].name); }

  const Suite& suite_;
  size_t jobs_;
  const int repeat_;
  const double timeout_;
  const bool is_exploring_;
  const Decided decided_;

  std::deque<size_t> waiting_;
  std::deque<size_t> suspects_;  // Each runs alone, before any that is waiting.
  std::vector<Running> running_;
  std::map<size_t, Tally> tallies_;
  std::optional<Incident> incident_;
  bool running_alone_ = false;
  bool worker_is_fresh_ = true;
  int serial_cases_left_ = 0;
  int decided_count_ = 0;
  int hangs_ = 0;
  std::map<std::string, int> hangs_in_group_;
  std::optional<std::string> gave_up_;

  double clock_ = 0;
  double opening_seconds_ = 0;
  PutOff put_off_;
  std::optional<Control> control_;
  std::optional<Passed> quickest_pass_;  // The case for a control, when there is one.
  bool any_case_got_through_ = false;
  int troubles_in_a_row_ = 0;
  int failed_controls_ = 0;  // Since a case last got further.
};

}  // namespace tileproof
