#pragma once

#include <sys/types.h>

#include <functional>

#include "run/channel.h"

namespace tileproof {

// A forked process in which a driver can do its worst. The parent must have one thread and no
// driver loaded. The child dies with its parent, and what it prints goes to standard error as text.
class Child {
 public:
  explicit Child(const std::function<void(MessageChannel&)>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): valid_utf8 reads only JSON that it has just written.
  ~Child() { stop(); }

  MessageChannel& channel() { return *channel_; }

  // Waits a moment for a message. Throws what the child threw, as BadInput or CannotRun.
  std::optional<Message> receive();

  // It has ended, and every message has been received.
  bool gone() const { return gone_; }

  struct Ending {
    int signal = 0;
    int exit_code = 0;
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

  pid_t pid_ = 0;
  std::optional<MessageChannel> channel_;
  Descriptor output_;
  std::string unfinished_line_;
  bool gone_ = false;
  Ending ending_;
};

// It was ended by a user or by the kernel, and not by a fault of its own.
bool was_killed(const Child::Ending& ending);

// Such as "crashed with SIGABRT", then " after printing …" or nothing, and the two together.
std::string manner_of(const Child::Ending& ending);
std::string detail_of(const Child::Ending& ending);
std::string describe(const Child::Ending& ending);

// What `ask` returns in a child. A crash or hang becomes a CannotRun that ends with `doing`.
std::string ask_child(const std::function<std::string()>& ask, double timeout,
                      const std::string& doing);

}  // namespace tileproof
