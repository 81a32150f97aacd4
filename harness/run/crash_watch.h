#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <functional>
#include <memory>

namespace tileproof {

// While it lives, a fatal signal first calls `last_act` on the thread that it strikes. That must be
// safe in a signal handler. One may live within another, and then both act.
class CrashWatch {
 public:
  explicit CrashWatch(std::function<void(int signal)> last_act);
  CrashWatch(const CrashWatch&) = delete;
  CrashWatch& operator=(const CrashWatch&) = delete;
  ~CrashWatch();

 private:
  static void on_signal(int number);

  static inline std::atomic<CrashWatch*> active_ = nullptr;
  CrashWatch* const outer_ = active_;
  std::function<void(int)> last_act_;
  std::array<struct sigaction, NSIG> earlier_{};
};

// Gives the handler room to run on a thread whose stack has overflowed.
class SignalStack {
 public:
  SignalStack();
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack();

 private:
  static constexpr size_t kSize = 1 << 17;
  std::unique_ptr<char[]> memory_{new char[kSize]};
  stack_t earlier_{};
};

}  // namespace tileproof
