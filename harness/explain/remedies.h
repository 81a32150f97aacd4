// What an engine can do about a cause. docs/causes.md lists them.
#pragma once

#include "explain/diagnosis.h"

namespace tileproof::explain {

struct Remedy {
  std::string name;
  Proof proof;
  // The first that gives a frame which can be judged is used.
  std::vector<Edit> edits;
  std::function<bool(const Frame&)> is_obeyed_by;
};

// Those that might help, in the order in which they are listed.
std::vector<Remedy> remedies_for(const FoundCause& cause);
// The narrowest first.
std::vector<std::string> needs_to_do_without(const FoundCause& cause);
Remedy doing_without(const FoundCause& cause, const std::string& need);

// The frame as an engine that obeys would draw it, in each way that can be made. One that obeys
// already is left as it is.
std::vector<Frame> obeying(const Remedy& remedy, const Frame& frame, const Inquiry& inquiry);

}  // namespace tileproof::explain
