#pragma once

#include "explain/causes.h"
#include "judge/rules.h"
#include "judge/suite.h"

namespace tileproof::explain {

// What came of one experiment. One that was skipped, or in which the driver was not at fault, is
// neither passed nor failed.
struct Outcome {
  bool passed = false;
  std::optional<Symptom> symptom;
  Cause cause;
  std::string message;
  // A copy of one that has crashed is left out, as it would only cost another process.
  bool was_left_out = false;
};

// Of a case that has failed. One that comes and goes is taken for a crash if it did not render.
inline Symptom symptom_of(Status status, const Cause& cause) {
  if (cause.rule_id != id_of(Rule::renders)) return Symptom::wrong_values;
  if (status == Status::fail) return Symptom::error;
  return status == Status::timeout ? Symptom::hang : Symptom::crash;
}

struct OutOfTime {};

// A device that can be asked about any frame, and lives through its crashes and hangs.
class Laboratory {
 public:
  virtual ~Laboratory() = default;

  // Each is judged as if it ran alone. `expected` is how they are likely to fail, and `mode` one
  // of rendering, or empty. Throws OutOfTime, and CannotRun once the device no longer opens.
  virtual std::vector<Outcome> judge(const std::vector<Experiment>& experiments, Symptom expected,
                                     const std::string& mode) = 0;
  // What the driver has seen so far has no part in the next experiment.
  virtual void start_afresh() = 0;
  // How many it takes no longer over than over one.
  virtual size_t width() const = 0;
};

}  // namespace tileproof::explain
