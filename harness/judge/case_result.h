#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/names.h"
#include "base/picture.h"
#include "judge/value_window.h"
#include "plan/lack.h"

namespace tileproof {

// `ran` is for a case of a dry run that came to its end, with nothing judged.
TILEPROOF_ENUM(Status, ran, pass, warn, skip, fail, flake, crash, timeout)

// Why wrong values are wrong: the driver broke a rule, or did something legal that breaks the
// G-buffer.
TILEPROOF_ENUM(Basis, spec, contract)

// Whose fault a failure is. Only `driver` says anything about the device.
TILEPROOF_ENUM(Blame, driver, layout, suite, host)

// What a failure or a warning is, as data. Members that do not apply are empty.
struct Cause {
  std::optional<Blame> blame;  // Every failure has one.
  std::optional<Basis> basis;
  std::string rule_id;   // One of judge/rules.h.
  std::string field;     // A field of the layout, or else a view.
  std::string step;      // The step or operation of the plan after which it was seen.
  std::string on_path;   // Where it was seen, if that is not the case's own path.
  std::string call;      // The Vulkan command that failed, crashed or hung.
  std::string function;  // Of the engine's: pack, unpack or repack.

  bool operator==(const Cause&) const = default;
};

using Metric = std::variant<double, std::string, std::vector<double>, std::vector<std::string>>;
using Traits = std::map<std::string, std::string>;

struct CaseResult {
  Status status = Status::pass;
  Cause cause;
  std::optional<Lack> lacks;  // Of a skip.
  std::string message;        // The sentence for the two above. No program reads it.
  size_t frame = 0;           // Which of the case's frames failed.
  Traits traits;              // Of its frames, such as msaa = yes.
  std::map<std::string, Metric> metrics;
  std::map<std::string, Picture> pictures;  // Keys are safe as file names.
  std::optional<ValueWindow> values;
};

}  // namespace tileproof
