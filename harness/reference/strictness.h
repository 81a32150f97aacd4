#pragma once

#include "plan/validate.h"

namespace tileproof::reference {

// While it lives, this thread throws InvalidPlan where a generated program may do something
// undefined. Otherwise the reference allows any value after that.
class Strictness {
 public:
  Strictness() { is_on_ = true; }
  Strictness(const Strictness&) = delete;
  Strictness& operator=(const Strictness&) = delete;
  ~Strictness() { is_on_ = false; }

  static bool is_on() { return is_on_; }
  static void note_undefined_behaviour() {
    if (is_on_) throw InvalidPlan("one of its programs may do what Vulkan leaves undefined");
  }

 private:
  static inline thread_local bool is_on_ = false;
};

}  // namespace tileproof::reference
