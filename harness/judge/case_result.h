#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/picture.h"

namespace tileproof {

enum class Status { pass, warn, skip, fail, flake, crash, timeout };

// Why a failure is one: the driver broke a rule, or did something legal that breaks the G-buffer.
enum class Basis { none, spec, contract };

using Metric = std::variant<double, std::string, std::vector<double>, std::vector<std::string>>;

// Decoded values in a small window around a failure's first wrong pixel.
struct ValueWindow {
  struct Lane {
    std::string name;
    std::vector<std::string> labels;  // Names of the values 0, 1, 2…, where they have names.
    std::vector<double> expected;     // Row by row. NaN where there is no value.
    std::vector<double> actual;
  };
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  std::vector<Lane> lanes;
};

struct CaseResult {
  Status status = Status::pass;
  Basis basis = Basis::none;
  std::string message;
  std::string rule;  // The rule that was broken, with its place in the specification.
  std::map<std::string, std::string> traits;  // What the frames used, such as samples = 4.
  std::map<std::string, Metric> metrics;
  std::map<std::string, Picture> pictures;  // Keys are safe as file names.
  std::optional<ValueWindow> values;
};

}  // namespace tileproof
