#pragma once

#include <array>
#include <string_view>

#include "plan/frame.h"

// Valid frames from a seed, for the combinations that nobody thought to list. A seed names its
// frame for good: add options only under a new case name.
namespace tileproof::generator {

enum Option {
  kCount,  // Colour attachments, less one.
  kSlot,   // Which of them has the odd format, mask and load operation.
  kFormat,
  kSamples,
  kSubpass,  // Where the draw under test goes: the first step, a second, or a second pass.
  kDepth,    // None, or a format.
  kDepthState,
  kEffect,  // Of the draw under test; the last is a self-read.
  kWrite,   // Unmasked, masked, or blended.
  kLoad,
  kTransient,
  kArea,
  kResolve,
  kOptionCount
};
using Options = std::array<int, kOptionCount>;

inline constexpr std::array<std::string_view, kOptionCount> kOptionNames{
    "count",  "slot",  "format", "samples",   "subpass", "depth",  "depth_state",
    "effect", "write", "load",   "transient", "area",    "resolve"};

// An option that cannot apply beside the others is 0.
Options options_of(uint32_t seed);
Frame frame_of(const Options& options, Format depth_stencil_format);

// Between them they hold every pair of option values that can occur together.
std::vector<uint32_t> covering_seeds();

}  // namespace tileproof::generator
