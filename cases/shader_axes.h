#pragma once

#include "judge/case.h"
#include "program/tree/builder.h"

// What the cases of the group Shader share.
namespace tileproof {

template <NamedEnum Enum>
Axis<Enum> axis_of(std::string name) {
  Axis<Enum> axis{std::move(name)};
  for (const Enum each : every<Enum>()) axis.options.emplace_back(name_of(each), each);
  return axis;
}

inline Axis<uint32_t> seeds(uint32_t count) {
  Axis<uint32_t> axis{"seed"};
  for (uint32_t seed = 0; seed < count; ++seed)
    axis.options.emplace_back(text("seed_{}", seed), seed);
  return axis;
}

inline const Axis<ShaderStage> kStage = axis_of<ShaderStage>("stage");
inline const Axis<tree::Shape> kShape = axis_of<tree::Shape>("shape");

// For a program that reads no attachment, and so is the same on every path.
inline Variants alone() { return on({Path::subpass}); }

// Both shapes, in the versions that every device takes.
inline tree::Manner usual_manner(uint32_t turn) {
  return {turn % 2 ? tree::Shape::plain : tree::Shape::ssa, turn % 4 < 2 ? 3 : 0};
}

}  // namespace tileproof

// Whatever else such a case uses, its failure is about what a shader holds.
#define SHADER_CASE(name, ...) CASE(Shader, name, __VA_ARGS__, about("shader_constructs"))
