#include "run/crash_watch.h"

namespace tileproof {
namespace {

constexpr std::array kFatalSignals{SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP};

}  // namespace

CrashWatch::CrashWatch(std::function<void(int)> last_act) : last_act_(std::move(last_act)) {
  active_ = this;
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_ONSTACK;
  for (const int number : kFatalSignals) sigaction(number, &action, &earlier_[number]);
}

CrashWatch::~CrashWatch() {
  for (const int number : kFatalSignals) sigaction(number, &earlier_[number], nullptr);
  active_ = outer_;
}

// Passes the signal on, so that core dumps, tombstones and sanitizer reports still appear.
void CrashWatch::on_signal(int number) {
  if (const CrashWatch* watch = active_) {
    // All at once, since a driver's handler between two of them may end the process.
    for (const CrashWatch* each = watch; each; each = each->outer_) each->last_act_(number);
    sigaction(number, &watch->earlier_[number], nullptr);
    active_ = watch->outer_;
  } else {
    std::signal(number, SIG_DFL);
  }
  raise(number);
}

SignalStack::SignalStack() {
  const stack_t stack{.ss_sp = memory_.get(), .ss_flags = 0, .ss_size = kSize};
  sigaltstack(&stack, &earlier_);
}

SignalStack::~SignalStack() { sigaltstack(&earlier_, nullptr); }

}  // namespace tileproof
