#pragma once

#include "explain/inquiry.h"

namespace tileproof::explain {

// A case that failed through the driver's fault.
struct Failure {
  std::string name;
  Status status = Status::fail;
  Cause cause;
  std::string mode;
  std::function<Candidate()> frame;
  // What it has been shrunk to, if it has.
  Candidate small_frame;

  Symptom symptom() const { return symptom_of(status, cause); }
};

// All that is known of a run's failures.
struct Casebook {
  std::vector<Failure> failures;  // In the order in which they are looked into.
  Explanation explanation;
  std::vector<Frame> small_frames;  // One for each cause.
  Candidate under_way;
  Format depth_stencil_format = Format::D24_UNORM_S8_UINT;
};

// Finds causes for the failures that have none, and proves remedies. It calls `changed` after each
// step that is worth saving. Whatever it throws, the casebook is whole.
void explain_failures(Casebook& casebook, Notebook& notebook, const std::function<void()>& changed);

}  // namespace tileproof::explain
