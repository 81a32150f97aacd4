#pragma once

#include <sys/types.h>

#include <functional>
#include <map>

#include "run/channel.h"
#include "run/shared_page.h"
#include "run/vitals.h"

namespace tileproof {

// A forked process in which a driver can do its worst. The parent must have no thread of its own
// making and no driver loaded. The child dies with its parent, and what it prints goes to standard
// error as text.
class Child {
 public:
  using Body = std::function<void(MessageChannel&)>;

  // For a child that loads a driver, and so may have to start afresh: see fresh_start.h. The
  // command that made it then gets this from take_fresh_start, and does the same work in carry_on.
  struct Errand {
    std::vector<int> pages;  // The descriptors of the SharedPages that it uses.
    std::string orders;
    std::map<std::string, std::string> variables;  // Set in the child, however it starts.
  };
  // The errand's pages are the first of the start's descriptors.
  [[noreturn]] static void carry_on(FreshStart& start, const Body& body);

  // One that is stopped or frozen for much longer than `timeout` is given up, and is then gone.
  Child(const Body& body, double timeout, const std::optional<Errand>& errand = {});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): valid_utf8 reads only JSON that it has just written.
  ~Child() { stop(); }

  MessageChannel& channel() { return *channel_; }

  // Waits a moment for a message. Throws what the child threw, as BadInput or CannotRun.
  std::optional<Message> receive();

  // It has ended, and every message has been received.
  bool gone() const { return gone_; }

  // The clock for every deadline. It runs only while both processes are awake, and only as long as
  // receive() is being called.
  double awake_seconds() const { return clock_.seconds(); }

  // A fatal signal has struck it. Writing a report of that can outlast a timeout.
  bool is_dying() const { return vitals_->fatal_signal != 0; }

  // How often it has slept and woken.
  int sleeps() const { return vitals_->sleeps; }

  struct Ending {
    int signal = 0;
    int exit_code = 0;
    bool was_killed =
        false;  // By a user or by the kernel, and not by stop() or a fault of its own.
    bool never_woke = false;
    Shortage shortage = Shortage::none;
    std::string last_line;  // Of its output: an assertion's text, often.
    double cpu_seconds = 0;
    uint64_t peak_memory_bytes = 0;
  };

  // Kills what is left of it and of the processes that it started.
  const Ending& stop();

 private:
  bool has_exited() const;
  bool relay_output();
  void relay_line(const std::string& line);

  const double patience_;
  SharedPage<Vitals> vitals_;
  AwakeClock clock_;
  pid_t pid_ = 0;
  std::optional<MessageChannel> channel_;
  Descriptor output_;
  std::string unfinished_line_;
  bool gone_ = false;
  Ending ending_;
};

// What the machine did to it, if that is why it ended or hung: "the worker was killed (SIGKILL)".
// Such an ending says nothing about the driver, and the work is worth another try.
std::optional<std::string> host_trouble(const Child::Ending& ending);
inline constexpr int kTriesAfterHostTrouble = 3;

// Such as "crashed with SIGABRT", then " after printing …" or nothing, and the two together.
std::string manner_of(const Child::Ending& ending);
std::string detail_of(const Child::Ending& ending);
std::string describe(const Child::Ending& ending);

// What `ask` returns in a child. A crash, a hang or lasting host trouble becomes a CannotRun that
// ends with `doing`. It must be the first thing that its command does.
std::string ask_child(const std::function<std::string()>& ask, double timeout,
                      const std::string& doing);

}  // namespace tileproof
