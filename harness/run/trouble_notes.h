#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/text.h"

namespace tileproof {

// Keeps a line in the run's notes for each kind of host trouble.
class TroubleNotes {
 public:
  explicit TroubleNotes(std::vector<std::string>& notes) : notes_(notes) {}

  void count(const std::string& event, int times = 1) {
    if (times == 0) return;
    const auto [found, is_new] = kinds_.try_emplace(event, Kind{.line = notes_.size()});
    if (is_new) notes_.emplace_back();
    Kind& kind = found->second;
    kind.times += times;
    notes_[kind.line] = text("host trouble, {}: {}",
                             kind.times == 1 ? "once" : text("{} times", kind.times), event);
  }

 private:
  struct Kind {
    size_t line;
    int times = 0;
  };

  std::vector<std::string>& notes_;
  std::map<std::string, Kind> kinds_;
};

}  // namespace tileproof
