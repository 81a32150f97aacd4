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
TILEPROOF_ENUM(Compare, always, less, greater, equal, not_equal, less_or_equal, greater_or_equal,
               never)
TILEPROOF_ENUM(StencilOp, keep, replace, increment, decrement, increment_and_clamp,
               decrement_and_clamp, zero, invert)
TILEPROOF_ENUM(Cull, none, front, back, both)
TILEPROOF_ENUM(Filter, nearest, linear)

inline constexpr uint8_t kAllChannels = 15;
inline constexpr uint8_t kAllSamples = 0xff;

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
  float constant_bias = 0;
  float bias_clamp = 0;
  bool clamp = false;                          // To the viewport's range, in place of clipping.
  std::optional<std::array<float, 2>> bounds;  // Outside which the stored depth rejects a sample.

  bool is_biased() const { return slope_bias != 0 || constant_bias != 0; }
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

// What a texture has beside its view: the later levels, the later layers, or five more faces.
TILEPROOF_ENUM(TextureKind, flat, mipmapped, array, cube)

struct Texture {
  int view = 0;
  Filter filter = Filter::nearest;
  TextureKind kind = TextureKind::flat;
  Filter between_levels = Filter::nearest;
  bool repeats = false;            // Or else it is clamped to its edge.
  std::optional<Compare> compare;  // Of a shader's value with a texel of depth.
  bool has_border = false;         // All is 1 beyond its edge.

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

using ConstantWords = std::array<uint32_t, kPushBytes / 4>;

// As a program finds them, after the transform.
ConstantWords constants_of(const Invocation& invocation, const Matrix& transform);

struct Draw : Invocation {
  Program vertex_program;
  Shared<Mesh> mesh;
  std::vector<Target> targets;  // By location; a missing one writes every channel unblended.
  std::array<float, 4> blend_constant{};
  DepthState depth;
  std::optional<StencilState> stencil;
  std::optional<StencilState> back_stencil;  // If it differs.
  Cull cull = Cull::none;
  bool alpha_to_coverage = false;  // Vulkan defines it only for an alpha of 0 or 1.
  bool clockwise = false;          // How a front face runs in the picture.
  std::optional<Viewport> viewport;
  std::optional<Rect> scissor;  // Within the render area.
  int line_width = 1;
  uint8_t sample_mask = kAllSamples;
  bool rasterizer_discard = false;
  int query = kUnused;  // That counts its samples.

  Viewport viewport_in(Size target) const { return viewport.value_or(Viewport::over(target)); }
  Target target(size_t location) const {
    return location < targets.size() ? targets[location] : Target{};
  }
  // To its buffer, which only a plan that is not judged may do.
  bool stores() const {
    return program.interface().buffer == BufferUse::written ||
           vertex_program.interface().buffer == BufferUse::written;
  }
  bool writes_stencil() const {
    return (stencil && stencil->writes()) || (back_stencil && back_stencil->writes());
  }
  bool operator==(const Draw&) const = default;
};

}  // namespace tileproof
