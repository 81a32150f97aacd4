// Changes to a shader that faults of several topics make.
#pragma once

#include "pipeline.h"

namespace tileproof::layer {

// Changes the float outputs that go, unblended, to a format for which `applies`.
template <class Applies, class Map>
bool map_outputs(Pipeline& pipeline, Applies applies, Map map) {
  bool changed = false;
  for (uint32_t i = 0; i < pipeline.blends.size(); ++i) {
    const Format format = describe(pipeline.colours[i]);
    if (!pipeline.writes(i) || pipeline.blends_into(i) || !applies(format)) continue;
    const Id output =
        pipeline.fragment.variable_at(spv::StorageClass::Output, pipeline.locations[i]);
    if (!pipeline.fragment.is_float32(pipeline.fragment.pointee(output))) continue;
    // `map` takes the first lane to be red.
    const uint32_t component = pipeline.fragment.decoration(output, spv::Decoration::Component);
    if (component != absent && component != 0) continue;
    changed |= pipeline.fragment.map_output(
        output, [&](Code& code, Value value) { return map(code, value, format); });
  }
  return changed;
}

// The same for UNORM formats of `fewest` to `most` bits; `round` takes and returns codes.
template <class Round>
bool round_outputs(Pipeline& pipeline, int fewest, int most, Round round) {
  return map_outputs(
      pipeline,
      [&](Format f) {
        return f.numeric == Numeric::unorm && f.bits[0] >= fewest && f.bits[0] <= most;
      },
      [&](Code& code, Value value, Format format) {
        std::vector<float> largest;
        for (const int bits : format.bits) largest.push_back(bits ? (1 << bits) - 1 : 1);
        const auto constant = [&](float number) {
          return code.shader.floats(value.type, {number}).id;
        };
        const Value scale = code.shader.floats(value.type, largest);
        const Value clamped = code.glsl(GLSLstd450NClamp, value, {constant(0), constant(1)});
        return code.binary(Op::OpFDiv, round(code, code.binary(Op::OpFMul, clamped, scale)), scale);
      });
}

// Changes what input attachment reads return, where `applies(input)`.
template <class Applies, class Map>
bool map_fetches(Pipeline& pipeline, Applies applies, Map map) {
  return pipeline.fragment.map_results([&](Code& code, const Instruction& read, Value texel) {
    const Input input = pipeline.input_read_by(read);
    return input.format && applies(input) ? map(code, texel) : Value{};
  });
}

inline bool has_byte_of_alpha(Input input) { return describe(input.format).bits[3] == 8; }

inline Value make_alpha_even(Code& code, Value texel) {
  const Value alpha = code.lane(texel, 3);
  if (code.shader.definition(alpha.type).op == Op::OpTypeInt) {
    const Value all_but_one{alpha.type, code.shader.declare(Op::OpConstant, alpha.type, {~1U})};
    return code.with_lane(texel, 3, code.binary(Op::OpBitwiseAnd, alpha, all_but_one));
  }
  const Value byte = code.glsl(GLSLstd450RoundEven, code.binary(Op::OpFMul, alpha, 255.0F));
  const Value pairs = code.glsl(GLSLstd450Floor, code.binary(Op::OpFMul, byte, 0.5F));
  return code.with_lane(texel, 3, code.binary(Op::OpFMul, pairs, 2.0F / 255));
}

// Changes gl_Position as a vertex shader returns: `map(code, position)`.
template <class Map>
bool map_position(Shader& shader, Map map) {
  return shader.rewrite([&](Code& code, const Instruction& instruction) {
    const Id pointer = code.ends_shader(instruction) ? code.position() : 0;
    if (pointer)
      code.store(pointer, map(code, code.emit(Op::OpLoad, shader.vector_of(shader.float_type(), 4),
                                              {pointer})));
    return pointer != 0;
  });
}

// Changes what loads of a built-in variable return.
template <class Map>
bool map_built_in(Shader& shader, spv::BuiltIn which, Map map) {
  return shader.map_results([&](Code& code, const Instruction& load, Value value) {
    const bool reads_it =
        load.op == Op::OpLoad &&
        shader.decoration(load.operands[0], spv::Decoration::BuiltIn) == word(which);
    return reads_it ? map(code, value) : Value{};
  });
}

}  // namespace tileproof::layer
