#pragma once

#include <functional>
#include <map>
#include <vector>

#include "run/fault.h"

namespace tileproof {

// The cases that keep meeting host trouble, and whether each provokes it or is only unlucky.
//
// A control tells the two apart: a worker without these cases, which must get another case through
// and live far longer than theirs did. Whatever strikes every worker strikes that one too.
class PutOff {
 public:
  // The case met the trouble alone, in a fresh worker that lived this long. True if it is now put
  // off, and false if it should simply run again.
  bool strike(size_t index, const Fault& trouble, double worker_seconds);
  void acquit(size_t index) { suspects_.erase(index); }

  // Of those that wait for a control.
  std::optional<size_t> first_waiting() const;
  double control_seconds() const;
  void control_failed();
  // After a control that passed: ends their wait, for another try.
  std::vector<size_t> release();

  struct Suspect {
    Fault trouble;  // The latest.
    int strikes = 0;
    int controls_owed = 2;  // With none left, it provokes the trouble.
    double worker_seconds = 0;
    bool is_put_off = false;
  };
  // Removes and gives those that are put off and that `wanted` picks.
  std::map<size_t, Suspect> take(const std::function<bool(size_t)>& wanted);

 private:
  std::map<size_t, Suspect> suspects_;
};

}  // namespace tileproof
