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
}

// Passes the signal on, so that core dumps, tombstones and sanitizer reports still appear.
void CrashWatch::on_signal(int number) {
  active_->last_act_(number);
  sigaction(number, &active_->earlier_[number], nullptr);
  raise(number);
}

SignalStack::SignalStack() {
  const stack_t stack{.ss_sp = memory_.get(), .ss_flags = 0, .ss_size = kSize};
  sigaltstack(&stack, &earlier_);
}

SignalStack::~SignalStack() { sigaltstack(&earlier_, nullptr); }

}  // namespace tileproof
