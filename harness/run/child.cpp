#include "run/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/clock.h"
#include "base/errors.h"
#include "base/heap.h"
#include "base/text.h"
#include "run/console.h"
#include "run/crash_watch.h"

namespace tileproof {
namespace {

constexpr int kMomentMs = 20;
constexpr double kDyingSeconds = 5;  // A process stuck in the kernel's driver may never die.
constexpr double kLeastPatienceWithSleep = 3;
constexpr int kLoaderFailure = 127;  // How the dynamic loader exits when it is refused memory.
constexpr std::array kSignalsFromOutside{SIGKILL, SIGTERM, SIGINT,  SIGHUP,
                                         SIGQUIT, SIGXCPU, SIGUSR1, SIGUSR2};
constexpr size_t kLongestLine = 1 << 14;
constexpr size_t kMostOutput = 4 << 20;

size_t output_relayed = 0;

[[noreturn]] void throw_start_error() {
  throw CannotRun(text("cannot start a worker process: {}", std::strerror(errno)));
}

// Tells the parent what came out of the child's work.
void pass_on(const std::exception& error, MessageChannel& parent, Vitals& vitals) {
  if (const Shortage shortage = shortage_behind(error); shortage != Shortage::none) {
    vitals.note(shortage);
    _exit(EXIT_FAILURE);
  }
  const bool is_bad_input = dynamic_cast<const BadInput*>(&error) != nullptr;
  const Shortage shortage = shortage_so_far();
  parent.send({.kind = is_bad_input ? Message::Kind::bad_input : Message::Kind::cannot_run,
               .body = shortage == Shortage::none
                           ? error.what()
                           : text("{}; {}", error.what(), sentence(shortage))});
}

void leave_parent(pid_t parent, int output) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  setpgid(0, 0);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, SIG_DFL);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  forget_progress();
}

[[noreturn]] void live_as_child(Descriptor socket, Vitals& vitals,
                                const Child::Body& body) noexcept {
  MessageChannel channel(std::move(socket));
  fit_heaps_to_memory_limit();
  static Vitals* const own_vitals = &vitals;
  std::atexit([] { own_vitals->note(shortage_so_far()); });  // A driver may call exit().
  const CrashWatch watch([&](int signal) {
    vitals.note(shortage_so_far());
    int none = 0;
    vitals.fatal_signal.compare_exchange_strong(none, signal);
  });
  try {
    const SignalStack stack;
    start_pulse(vitals);
    body(channel);
  } catch (const std::exception& error) {
    pass_on(error, channel, vitals);
  }
  std::exit(EXIT_SUCCESS);  // Not _exit: drivers save their shader caches on the way out.
}

std::string signal_name(int number) {
  switch (number) {
    case SIGSEGV: return "SIGSEGV";
    case SIGBUS: return "SIGBUS";
    case SIGABRT: return "SIGABRT";
    case SIGFPE: return "SIGFPE";
    case SIGILL: return "SIGILL";
    case SIGTRAP: return "SIGTRAP";
    case SIGKILL: return "SIGKILL";
    case SIGTERM: return "SIGTERM";
    case SIGINT: return "SIGINT";
    case SIGHUP: return "SIGHUP";
    case SIGQUIT: return "SIGQUIT";
    case SIGXCPU: return "SIGXCPU";
    default: return text("signal {}", number);
  }
}

double in_seconds(timeval time) { return time.tv_sec + time.tv_usec * 1e-6; }

}  // namespace

void Child::carry_on(FreshStart& start, const Body& body) {
  const SharedPage<Vitals> vitals(std::move(start.descriptors.at(start.descriptors.size() - 2)));
  live_as_child(std::move(start.descriptors.back()), *vitals, body);
}

Child::Child(const Body& body, double timeout, const std::optional<Errand>& errand)
    : patience_(std::max(2 * timeout, kLeastPatienceWithSleep)) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_start_error();
  channel_.emplace(Descriptor(ends[0]));
  Descriptor childs_socket(ends[1]);
  // A large message must not wait for ever on a child that no longer reads.
  const timeval longest_send{static_cast<time_t>(patience_)};
  setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &longest_send, sizeof longest_send);
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_start_error();
  output_ = Descriptor(ends[0]);
  const Descriptor childs_output(ends[1]);
  fcntl(output_.get(), F_SETFL, O_NONBLOCK);

  std::signal(SIGCHLD,
              SIG_DFL);  // Were it ignored, as some launchers leave it, no wait would work.
  std::fflush(nullptr);
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) throw_start_error();
  if (pid_ == 0) {
    leave_parent(parent, childs_output.get());
    if (errand) {
      for (const auto& [name, value] : errand->variables) setenv(name.c_str(), value.c_str(), 1);
      std::vector<int> handed = errand->pages;
      handed.insert(handed.end(), {vitals_.descriptor(), childs_socket.get()});
      if (std::ranges::min(handed) >= 0) start_afresh(handed, errand->orders);
    }
    // Above all the lock on the results, which must not outlive the parent.
    childs_socket.close_all_others();
    live_as_child(std::move(childs_socket), *vitals_, body);
  }
  setpgid(pid_, pid_);  // On both sides, since either may run first.
}

std::optional<Message> Child::receive() {
  std::optional<Message> message = channel_->take();
  if (!message && !gone_) {
    const bool closed = channel_->finished_by_peer();
    std::array<pollfd, 2> sources{
        {{closed ? -1 : channel_->descriptor(), POLLIN}, {output_.get(), POLLIN}}};
    poll(sources.data(), sources.size(), closed ? 1 : kMomentMs);
    if (sources[1].revents) relay_output();
    // The socket alone cannot tell: a process that the driver started may hold it open.
    const bool exited = has_exited();
    message = channel_->take();
    ending_.never_woke = !exited && !message && clock_.seconds_still() > patience_;
    gone_ = (exited && !message) || ending_.never_woke;
  }
  clock_.take_pulse(*vitals_);
  if (message && message->kind == Message::Kind::bad_input) throw BadInput(message->body);
  if (message && message->kind == Message::Kind::cannot_run) throw CannotRun(message->body);
  return message;
}

// Leaves it unreaped, so that its process group's number cannot pass to a stranger.
bool Child::has_exited() const {
  siginfo_t info{};
  return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

const Child::Ending& Child::stop() {
  if (pid_ <= 0) return ending_;
  const bool ended_by_itself = has_exited();
  // A hung child cannot look for itself, and it shares this limit with its parent.
  if (!ended_by_itself && !can_start_a_thread()) vitals_->note(Shortage::threads);
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  int status = 0;
  rusage usage{};
  const double deadline = now() + kDyingSeconds;
  while (wait4(pid_, &status, WNOHANG, &usage) == 0 && now() < deadline) usleep(500);
  pid_ = 0;
  gone_ = true;

  while (relay_output() && now() < deadline) continue;
  if (!unfinished_line_.empty()) relay_line(unfinished_line_);
  ending_.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  ending_.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  // A sanitizer turns the signal into an exit code, and a core dump stills the pulse.
  if (const int seen = vitals_->fatal_signal) {
    ending_.signal = seen;
    ending_.never_woke = false;
  }
  ending_.was_killed = ended_by_itself && std::ranges::count(kSignalsFromOutside, ending_.signal);
  if (ending_.exit_code == kLoaderFailure && memory_limit()) vitals_->note(Shortage::memory);
  if (ending_.signal == SIGBUS && has_file_size_limit()) vitals_->note(Shortage::file_size);
  ending_.shortage = vitals_->shortage;
  ending_.cpu_seconds = in_seconds(usage.ru_utime) + in_seconds(usage.ru_stime);
  ending_.peak_memory_bytes = static_cast<uint64_t>(usage.ru_maxrss) * 1024;
  return ending_;
}

bool Child::relay_output() {
  std::array<char, 1 << 16> block;
  const ssize_t count = read(output_.get(), block.data(), block.size());
  if (count == 0) output_ = Descriptor();
  for (ssize_t i = 0; i < count; ++i) {
    if (block[i] != '\n') unfinished_line_ += block[i];
    if (block[i] == '\n' || unfinished_line_.size() >= kLongestLine) {
      relay_line(std::exchange(unfinished_line_, {}));
    }
  }
  return count > 0;
}

void Child::relay_line(const std::string& line) {
  if (!line.empty()) ending_.last_line = line;
  if (output_relayed >= kMostOutput) return;
  print_error_line(line);
  output_relayed += line.size() + 1;
  if (output_relayed >= kMostOutput) {
    print_error_line(
        text("tileproof: the driver has printed {} MiB; the rest is not shown", kMostOutput >> 20));
  }
}

std::optional<std::string> host_trouble(const Child::Ending& ending) {
  if (ending.was_killed || ending.never_woke) return "the worker " + manner_of(ending);
  if (ending.shortage != Shortage::none) return sentence(ending.shortage);
  return {};
}

std::string manner_of(const Child::Ending& ending) {
  if (ending.never_woke) return "was stopped and did not wake";
  if (ending.signal == 0) return text("ended the process with exit code {}", ending.exit_code);
  const std::string name = signal_name(ending.signal);
  return ending.was_killed ? text("was killed ({})", name) : text("crashed with {}", name);
}

std::string detail_of(const Child::Ending& ending) {
  if (ending.was_killed && ending.signal == SIGKILL) return ", perhaps for lack of memory";
  const bool on_purpose = ending.signal == SIGABRT || ending.signal == 0;
  if (!on_purpose || ending.last_line.empty()) return "";
  return text(" after printing \"{:.300}\"", ending.last_line);
}

std::string describe(const Child::Ending& ending) { return manner_of(ending) + detail_of(ending); }

std::string ask_child(const std::function<std::string()>& ask, double timeout,
                      const std::string& doing) {
  const auto answer = [&](MessageChannel& parent) {
    parent.send({.kind = Message::Kind::answer, .body = ask()});
  };
  if (std::optional<FreshStart> start = take_fresh_start()) Child::carry_on(*start, answer);
  for (int tries = 1;; ++tries) {
    Child child(answer, timeout, Child::Errand{});
    while (!child.gone() && child.awake_seconds() < timeout) {
      if (const auto message = child.receive()) return message->body;
    }
    const bool hung = !child.gone();
    const std::optional<std::string> trouble = host_trouble(child.stop());
    if (!trouble && hung) throw CannotRun(text("the driver hung for {} s {}", timeout, doing));
    if (!trouble) throw CannotRun(text("the driver {} {}", describe(child.stop()), doing));
    if (tries == kTriesAfterHostTrouble) throw CannotRun(text("{} {}", *trouble, doing));
  }
}

}  // namespace tileproof
