#pragma once

#include <optional>

#include "deferred/layout.h"
#include "plan/geometry.h"

namespace tileproof {

// A fragment shader of harness/shaders. The first six belong to a layout; the rest are probes.
enum class Program {
  geometry,
  decal,
  decal_fetch,
  ambient,
  light,
  decode,
  paint,
  fold,
  gather,
  copy,
  unpack_scalar,
  unpack_vector,
  unpack_builtin,
  unpack_bitfield,
  unpack_float
};

constexpr bool is_probe(Program program) { return program >= Program::paint; }
// From a storage buffer.
constexpr bool reads_materials(Program program) { return program <= Program::decal_fetch; }
constexpr bool reads_inputs(Program program) {
  return program != Program::geometry && program != Program::decal && program != Program::paint;
}

// What else a geometry or paint shader does. With `centroid`, the mesh's normals are barycentric
// weights, and the paint is spoilt wherever they say that the point lies outside its triangle.
enum class Effect { none, discard, early_discard, depth_output, centroid };
enum class VertexStage { highp, mediump_varyings, half_position };

// In pairs: a factor, then one minus it.
enum class Factor {
  zero,
  one,
  alpha,
  one_minus_alpha,
  colour,
  one_minus_colour,
  stored_alpha,
  one_minus_stored_alpha,
  stored_colour,
  one_minus_stored_colour,
  constant,
  one_minus_constant
};
enum class BlendOp { off, add, min, max, subtract, reverse_subtract };
enum class Compare { always, less, greater, equal, not_equal, less_or_equal, greater_or_equal };
enum class StencilOp {
  keep,
  replace,
  increment,
  decrement,
  increment_and_clamp,
  decrement_and_clamp,
  zero,
  invert
};
// A front face runs anticlockwise in the picture.
enum class Cull { none, front, back };

// What happens to one shader output. The blend constant is the draw's `amount`.
struct Target {
  uint8_t mask = 15;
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

// The push constants after the transform, laid out as harness/shaders/common/draw.glsl has them.
struct Constants {
  std::array<float, 3> light{0, 0, 1};
  float amount = 1;
  std::array<float, 3> view{0, 0, 1};
  float spread = 0;
  std::array<float, 2> centre{};
  std::array<float, 2> depth_to_distance{};
  uint32_t seed = 0;
  uint32_t channels = 0;
  uint32_t flags = 0;
  uint32_t integer_step = 1;
  bool operator==(const Constants&) const = default;
};

inline constexpr uint32_t kCastsShadow = 1;    // A flag of `ambient`.
inline constexpr uint32_t kSweepsShadow = 2;   // Likewise: through values that need rounding.
inline constexpr uint32_t kBetweenLevels = 1;  // A flag of `paint`.

struct Draw {
  Program program = Program::paint;
  Shared<Mesh> mesh;
  Effect effect = Effect::none;
  Precision precision = Precision::highp;
  VertexStage vertex_stage = VertexStage::highp;
  std::vector<Target> targets;  // By location; a missing one writes every channel unblended.
  DepthState depth;
  std::optional<StencilState> stencil;
  std::optional<StencilState> back_stencil;  // If it differs.
  Cull cull = Cull::none;
  bool alpha_to_coverage = false;  // Vulkan defines it only for an alpha of 0 or 1.
  Constants constants;

  Target target(size_t location) const {
    return location < targets.size() ? targets[location] : Target{};
  }
  bool operator==(const Draw&) const = default;
};

}  // namespace tileproof
