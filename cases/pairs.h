#pragma once

#include <span>

#include "plan/path.h"
#include "plan/ways.h"

// Combinations in which every way of recording meets every other, and each path and kind of frame.
namespace tileproof::pairs {

TILEPROOF_ENUM(Depth, no_depth, depth, stencil)

struct Row {
  Path path;
  std::string_view digits;  // For each kind of way in turn, which of them. Later kinds are usual.
  int samples;
  Depth depth;
  bool is_transient;

  Ways ways() const;
  std::string label() const;
};

// Ways that every device has meet in rows of such ways alone, and likewise those of Vulkan 1.3. So
// a device that skips a row loses only pairs with something that it lacks.
std::span<const Row> rows();

}  // namespace tileproof::pairs
