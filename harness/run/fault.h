#pragma once

#include <exception>

#include "base/shortage.h"
#include "run/results.h"

namespace tileproof {

inline constexpr long kNoCase = -1;

// A crash, a hang, a lost device or host trouble: whatever ends a worker.
struct Fault {
  struct Whereabouts {
    size_t frame = 0;
    std::string call;
  };

  Status status = Status::crash;  // Or timeout, or the fail of a case that was short of something.
  Blame blame = Blame::driver;
  std::string event;   // Such as "the driver crashed with SIGSEGV".
  std::string call;    // Set where the event itself names one.
  std::string detail;  // What follows the call in the sentence.
  Shortage shortage = Shortage::none;
  long named_case = kNoCase;
  // Of each case in flight; under kNoCase, of the thread that opens and closes the device.
  std::map<long, Whereabouts> whereabouts;

  // The failed attempt that it makes, if it is put down to this case.
  CaseRecord attempt_of(long case_index) const;

  // Makes it host trouble, unless nothing was short. What was seen becomes the detail.
  Fault& put_down_to(Shortage found);
  // It comes of a limit that was set, and not of what else the machine was doing.
  bool met_a_limit() const;
};

// The host trouble that lies behind a case's failure in this process, if any does.
std::optional<Fault> host_trouble_behind(const CaseResult& result);

// For what Session::run throws.
Fault fault_from(const std::exception& error);

// What a worker can tell of a fault that it has caught.
std::string fault_to_json(const Fault& fault);
Fault fault_from_json(std::string_view json);

}  // namespace tileproof
