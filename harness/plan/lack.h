#pragma once

#include <stdexcept>
#include <string>

#include "base/names.h"

namespace tileproof {

// `path` is a frame that a path cannot express, `program` one that a bundle does not hold, and
// `precision` one that has too few bounded results with a user's layout.
TILEPROOF_ENUM(LackKind, extension, feature, limit, format, path, program, precision)

// Why a frame cannot be rendered.
struct Lack {
  LackKind kind = LackKind::extension;
  std::string name;    // As Vulkan or tileproof spells it.
  std::string use;     // What a format or path would have to serve for.
  int64_t needed = 0;  // Of a limit.
  int64_t offered = 0;

  bool operator==(const Lack&) const = default;
};

std::string sentence(const Lack& lack);

// The case is skipped.
struct Unsupported : std::runtime_error {
  explicit Unsupported(Lack what) : std::runtime_error(sentence(what)), lack(std::move(what)) {}

  Lack lack;
};

}  // namespace tileproof
