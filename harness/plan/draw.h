#pragma once

#include <map>
#include <optional>
#include <vector>

#include "plan/mesh.h"
#include "program/program.h"

namespace tileproof {

inline constexpr int kUnused = -1;

TILEPROOF_ENUM(Factor, zero, one, alpha, one_minus_alpha, colour, one_minus_colour, stored_alpha,
               one_minus_stored_alpha, stored_colour, one_minus_stored_colour, constant,
               one_minus_constant)
TILEPROOF_ENUM(BlendOp, off, add, min, max, subtract, reverse_subtract)
TILEPROOF_ENUM(Compare, always, less, greater, equal, not_equal, less_or_equal, greater_or_equal)
TILEPROOF_ENUM(StencilOp, keep, replace, increment, decrement, increment_and_clamp,
               decrement_and_clamp, zero, invert)
// A front face runs anticlockwise in the picture.
TILEPROOF_ENUM(Cull, none, front, back)
TILEPROOF_ENUM(Filter, nearest, linear)

inline constexpr uint8_t kAllChannels = 15;

// What happens to one shader output.
struct Target {
  uint8_t mask = kAllChannels;
  BlendOp op = BlendOp::off;
  Factor source = Factor::one;
  Factor destination = Factor::one;
  Factor source_alpha = Factor::one;
  Factor destination_alpha = Factor::one;

  bool operator==(const Target&) const = default;
};

struct DepthState {
  std::optional<Compare> test;
  bool write = false;
  float slope_bias = 0;

  bool operator==(const DepthState&) const = default;
};

inline constexpr DepthState kOpaque{Compare::less, true};
inline constexpr DepthState kDepthTestOnly{Compare::less, false};

// -1 where the lesser depth wins, 1 where the greater does, and otherwise 0.
constexpr int direction_of(const DepthState& state) {
  if (state.test == Compare::less || state.test == Compare::less_or_equal) return -1;
  return state.test == Compare::greater || state.test == Compare::greater_or_equal ? 1 : 0;
}

struct StencilState {
  Compare test = Compare::always;
  uint8_t reference = 0;
  StencilOp on_pass = StencilOp::keep;
  StencilOp on_depth_fail = StencilOp::keep;
  StencilOp on_fail = StencilOp::keep;
  uint8_t compare_mask = 0xff;
  uint8_t write_mask = 0xff;

  bool writes() const {
    return on_pass != StencilOp::keep || on_depth_fail != StencilOp::keep ||
           on_fail != StencilOp::keep;
  }
  bool operator==(const StencilState&) const = default;
};

struct Texture {
  int view = 0;
  Filter filter = Filter::nearest;

  bool operator==(const Texture&) const = default;
};

// A program, and what a draw or a dispatch gives it.
struct Invocation {
  Program program;
  std::map<std::string, std::vector<double>> constants;  // By the names in its interface.
  std::vector<Texture> textures;
  int buffer = kUnused;

  bool operator==(const Invocation&) const = default;
};

struct Draw : Invocation {
  Program vertex_program;
  Shared<Mesh> mesh;
  std::vector<Target> targets;  // By location; a missing one writes every channel unblended.
  float blend_constant = 0;
  DepthState depth;
  std::optional<StencilState> stencil;
  std::optional<StencilState> back_stencil;  // If it differs.
  Cull cull = Cull::none;
  bool alpha_to_coverage = false;  // Vulkan defines it only for an alpha of 0 or 1.

  Target target(size_t location) const {
    return location < targets.size() ? targets[location] : Target{};
  }
  bool writes_stencil() const {
    return (stencil && stencil->writes()) || (back_stencil && back_stencil->writes());
  }
  bool operator==(const Draw&) const = default;
};

}  // namespace tileproof
