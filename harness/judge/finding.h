#pragma once

#include "judge/case_result.h"

namespace tileproof {

// What one check made of what it saw.
struct Finding {
  Status status = Status::pass;  // pass, warn or fail
  Basis basis = Basis::none;
  std::string message;
  std::string rule;
  std::string lane;  // The field or channel that the message is about.
  size_t bad_pixels = 0;
  double worst_error = 0;  // In codes or display levels, beyond what is allowed.
  std::map<std::string, Picture> pictures;
  std::optional<ValueWindow> values;

  bool failed() const { return status == Status::fail; }
};

inline Finding warning(std::string message) { return {Status::warn, {}, std::move(message)}; }

inline Finding failure(Basis basis, std::string message, std::string_view rule) {
  return {Status::fail, basis, std::move(message), std::string(rule)};
}

}  // namespace tileproof
