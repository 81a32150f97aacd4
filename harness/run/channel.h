#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "base/files.h"

namespace tileproof {

struct Message {
  enum class Kind : uint32_t {
    run_case,    // To a worker.
    experiment,  // Likewise.
    answer,      // What the child was started for; from a worker, that its device is open.
    result,      // Of a case.
    fault,       // The worker cannot go on after this case.
    activity,    // What the driver is asked to do next, while measuring.
    summary,     // A line for the user, once measuring is over.
    bad_input,   // The child's BadInput.
    cannot_run,  // Any other exception of the child's.
  };
  Kind kind;
  uint32_t case_index = 0;
  std::string body;
};

// One end of a socket that carries whole messages. Standard output is no part of it.
class MessageChannel {
 public:
  explicit MessageChannel(Descriptor socket) : socket_(std::move(socket)) {}

  // Any thread may send. If the other end has gone, the message is dropped.
  void send(const Message& message);

  // The next message if all of it has come. Never waits.
  std::optional<Message> take();

  // Tells the other end that nothing more will be sent.
  void finish();

  bool finished_by_peer() const { return finished_by_peer_; }
  int descriptor() const { return socket_.get(); }

 private:
  Descriptor socket_;
  std::mutex sending_;
  std::string received_;
  bool finished_by_peer_ = false;
};

}  // namespace tileproof
