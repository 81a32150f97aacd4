#pragma once

#include <csignal>
#include <initializer_list>

// SIGINT, SIGTERM and SIGHUP only ask a command to stop, so that it can leave its folder whole.
namespace tileproof {

inline volatile std::sig_atomic_t interruption_is_asked = 0;

inline bool is_interrupted() { return interruption_is_asked != 0; }

inline void catch_interruptions() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // What nohup has turned off stays off.
    if (std::signal(number, [](int) { interruption_is_asked = 1; }) == SIG_IGN)
      std::signal(number, SIG_IGN);
  }
}

}  // namespace tileproof
