#include "run/worker_main.h"

#include <poll.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <thread>

#include "base/clock.h"
#include "base/errors.h"
#include "base/heap.h"
#include "base/text.h"
#include "run/evidence.h"
#include "run/json_text.h"

namespace tileproof {
namespace {

constexpr int kWitnessPeriodMs = 10;

thread_local long case_of_this_thread = -1;

// While it lives, a fatal signal leaves the name of its case with the witness.
class CrashWatch {
 public:
  CrashWatch(const Session& session, Witness& witness) : session_(session), witness_(witness) {
    active_ = this;
    struct sigaction action{};
    action.sa_handler = on_signal;
    action.sa_flags = SA_ONSTACK;
    for (const int number : kSignals) sigaction(number, &action, &earlier_[number]);
  }
  CrashWatch(const CrashWatch&) = delete;
  CrashWatch& operator=(const CrashWatch&) = delete;
  ~CrashWatch() {
    for (const int number : kSignals) sigaction(number, &earlier_[number], nullptr);
  }

 private:
  static constexpr std::array kSignals{SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP};

  // Passes the signal on, so that core dumps, tombstones and sanitizer reports still appear.
  static void on_signal(int number) {
    if (int none = 0; active_->witness_.signal.compare_exchange_strong(none, number)) {
      active_->witness_.faulting_case =
          case_of_this_thread >= 0 ? case_of_this_thread : active_->session_.case_on_gpu();
    }
    sigaction(number, &active_->earlier_[number], nullptr);
    raise(number);
  }

  static inline CrashWatch* active_ = nullptr;
  const Session& session_;
  Witness& witness_;
  std::array<struct sigaction, NSIG> earlier_{};
};

// Gives the handler room to run on a thread whose stack has overflowed.
class SignalStack {
 public:
  SignalStack() {
    const stack_t stack{.ss_sp = memory_.get(), .ss_flags = 0, .ss_size = kSize};
    sigaltstack(&stack, &earlier_);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() { sigaltstack(&earlier_, nullptr); }

 private:
  static constexpr size_t kSize = 1 << 17;
  std::unique_ptr<char[]> memory_{new char[kSize]};
  stack_t earlier_{};
};

// Threads that run cases on one session.
class Crew {
 public:
  Crew(const Suite& suite, const RunOptions& options, Session& session, MessageChannel& channel)
      : suite_(suite), folder_(options.out), session_(session), channel_(channel) {
    for (int i = 0; i < options.jobs; ++i) threads_.emplace_back([this] { work(); });
  }
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() {
    {
      const std::scoped_lock lock(mutex_);
      dismissed_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  void add(Message request) {
    {
      const std::scoped_lock lock(mutex_);
      requests_.push_back(std::move(request));
    }
    changed_.notify_one();
  }

 private:
  std::optional<Message> next_request() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return dismissed_ || !requests_.empty(); });
    if (requests_.empty()) return {};
    Message request = std::move(requests_.front());
    requests_.pop_front();
    return request;
  }

  void work() {
    const SignalStack stack;
    while (const std::optional<Message> request = next_request()) {
      const uint32_t index = request->case_index;
      case_of_this_thread = index;
      try {
        const CaseRecord record = attempt(index, static_cast<Keep>(request->body[0]));
        // What a case saw on a lost device says nothing about that case.
        if (!broken_) channel_.send({Message::Kind::result, index, record_to_json(record)});
      } catch (const DeviceLost& error) {
        const long on_gpu = session_.case_on_gpu();
        report_fault(on_gpu < 0 ? index : on_gpu, text("the device was lost: {}", error.what()));
      } catch (const std::exception& error) {
        report_fault(index, text("the case ended in an unexpected error: {}", error.what()));
      }
      case_of_this_thread = -1;
    }
  }

  void report_fault(uint32_t index, const std::string& message) {
    if (!broken_.exchange(true)) channel_.send({Message::Kind::fault, index, message});
  }

  CaseRecord attempt(size_t index, Keep keep) {
    const double start = now();
    CaseResult result = session_.run(suite_, index);
    CaseRecord record{.name = suite_.cases()[index].name,
                      .status = result.status,
                      .basis = result.basis,
                      .message = std::move(result.message),
                      .metrics = std::move(result.metrics),
                      .rule = std::move(result.rule),
                      .traits = std::move(result.traits)};
    if (!result.pictures.empty() || result.values) {
      const Keep enough = is_failing(result.status) ? Keep::if_failing : Keep::unless_failing;
      record.images_omitted = keep != Keep::everything && keep != enough;
      if (!record.images_omitted) save_evidence(folder_, result, record);
    }
    record.seconds = now() - start;
    return record;
  }

  const Suite& suite_;
  const std::string& folder_;
  Session& session_;
  MessageChannel& channel_;
  std::atomic<bool> broken_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Message> requests_;
  bool dismissed_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace

// This thread stays out of the driver, so that it can keep the witness current through a hang.
void serve_cases(const Suite& suite, const RunOptions& options, MessageChannel& channel,
                 Witness& witness) {
  return_large_blocks_when_freed();
  Session session(options.selection.device.value_or(""), options.selection.validate);
  const CrashWatch watch(session, witness);
  Crew crew(suite, options, session, channel);
  channel.send({.kind = Message::Kind::answer, .body = devices_to_json({session.device()})});
  while (!channel.finished_by_peer()) {
    pollfd source{channel.descriptor(), POLLIN};
    poll(&source, 1, kWitnessPeriodMs);
    while (std::optional<Message> request = channel.take()) crew.add(std::move(*request));
    witness.case_on_gpu = session.case_on_gpu();
    for (size_t i = 0; i < witness.phases.size(); ++i) {
      witness.phases[i] = phase_total(static_cast<Phase>(i));
    }
  }
}

}  // namespace tileproof
