// Hooks for faults of a compiler, so that one trigger fits both plain and optimised SPIR-V.
#pragma once

#include <map>
#include <utility>

#include "dataflow.h"
#include "fault.h"
#include "pipeline.h"

namespace tileproof::layer::dataflow {

using Miscompile = bool (*)(Shader&, const Graph&);

// Works on a copy, so that a shader without the trigger reaches the driver as it came.
template <class Edit>
bool compile_with(Shader& shader, Edit edit) {
  if (shader.body.empty()) return false;
  Shader promoted = shader;
  promote_locals(promoted);
  if (!edit(promoted, Graph(promoted))) return false;
  shader = std::move(promoted);
  return true;
}

template <Miscompile edit>
constexpr Hooks in_vertex{.pipeline = [](Pipeline& p) { return compile_with(p.vertex, edit); }};

template <Miscompile edit>
constexpr Hooks in_fragment{.pipeline = [](Pipeline& p) { return compile_with(p.fragment, edit); }};

template <Miscompile edit>
constexpr Hooks in_compute{.compute_shader = [](Shader& s) { return compile_with(s, edit); }};

template <Miscompile edit>
constexpr Hooks in_any_stage{.pipeline =
                                 [](Pipeline& p) {
                                   const bool in_first = compile_with(p.vertex, edit);
                                   return compile_with(p.fragment, edit) || in_first;
                                 },
                             .compute_shader = in_compute<edit>.compute_shader};

// Makes an instruction hand on another value under its own id.
inline bool become(Instruction& in, Id value) {
  in = {Op::OpCopyObject, in.type, in.id, {value}};
  return true;
}

}  // namespace tileproof::layer::dataflow
