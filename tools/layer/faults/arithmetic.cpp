// Shader arithmetic, precision, conversion to the target's format, and filtering.
#include "commands.h"
#include "fault.h"
#include "float_rules.h"
#include "shader_edits.h"

namespace tileproof::layer {
namespace {

using enum Kind;
using spv::StorageClass;

// The other neighbour, unless the value is within 1/16 of a code.
Value farther_code(Code& code, Value exact) {
  const Value nearest = code.glsl(GLSLstd450RoundEven, exact);
  const Value error = code.binary(Op::OpFSub, exact, nearest);
  const Value between = code.compare(Op::OpFOrdGreaterThan, code.glsl(GLSLstd450FAbs, error),
                                     code.shader.floats(exact.type, {1.0F / 16}));
  return code.select(between, code.binary(Op::OpFAdd, nearest, code.glsl(GLSLstd450FSign, error)),
                     nearest);
}

// Rounds the 32-bit float results that `chosen` picks to half precision.
template <class Chosen>
bool halve(Shader& shader, Chosen chosen) {
  return shader.map_results([&](Code& code, const Instruction& instruction, Value result) {
    return chosen(instruction) && shader.is_float32(result.type) ? code.to_half(result) : Value{};
  });
}

bool is_varying(const Shader& shader, const Instruction& load) {
  if (load.op != Op::OpLoad) return false;
  Instruction source = shader.definition(load.operands[0]);
  if (source.op == Op::OpAccessChain) source = shader.definition(source.operands[0]);
  return source.op == Op::OpVariable && source.operands[0] == word(StorageClass::Input) &&
         shader.decoration(source.id, spv::Decoration::Location) != absent &&
         !shader.relaxed(source.id);
}

bool precisions_differ(const Pipeline& pipeline) {
  for (const Id input : pipeline.fragment.variables(StorageClass::Input)) {
    const uint32_t location = pipeline.fragment.decoration(input, spv::Decoration::Location);
    const Id output = pipeline.vertex.variable_at(StorageClass::Output, location);
    if (output && pipeline.vertex.relaxed(output) != pipeline.fragment.relaxed(input)) return true;
  }
  return false;
}

// Doubles clip-space z, so that the far plane cuts at half the depth range.
Value clip_early(Code& code, Value position) {
  return code.binary(Op::OpFMul, position, code.shader.floats(position.type, {1, 1, 2, 1}));
}

const Faults faults{
    {"round_to_farther_code",
     legal,
     "A UNORM output between two codes takes the farther one.",
     {.pipeline = [](Pipeline& p) { return round_outputs(p, 1, 16, farther_code); }}},

    {"round_down",
     legal,
     "A UNORM output between two codes takes the lower one, however near the upper.",
     {.pipeline =
          [](Pipeline& p) {
            return round_outputs(p, 1, 16,
                                 [](Code& c, Value v) { return c.glsl(GLSLstd450Floor, v); });
          }}},

    {"round_up_small_channels",
     legal,
     "In 4 to 6-bit formats, an output just above a code rounds up.",
     {.pipeline =
          [](Pipeline& p) {
            return round_outputs(p, 4, 6,
                                 [](Code& c, Value v) { return c.glsl(GLSLstd450Ceil, v); });
          }}},

    {"mediump_is_fp16",
     legal,
     "Every RelaxedPrecision result of a fragment shader is rounded to fp16, unless it has float "
     "controls.",
     {.pipeline =
          [](Pipeline& p) {
            return !FloatRules(p.fragment).controlled() &&
                   halve(p.fragment,
                         [&](const Instruction& in) { return p.fragment.relaxed(in.id); });
          }}},

    {"unorm8_one_is_254",
     wrong,
     "An output of 1.0 is stored in 8 bits as 254.",
     {.pipeline =
          [](Pipeline& p) {
            return round_outputs(p, 8, 8, [](Code& c, Value v) {
              const Value one = c.compare(Op::OpFOrdEqual, v, c.shader.floats(v.type, {255}));
              return c.select(one, c.shader.floats(v.type, {254}), v);
            });
          }}},

    {"unorm8_scaled_by_256",
     wrong,
     "8-bit outputs are scaled by 256 before rounding, so high values can land past both "
     "neighbours.",
     {.pipeline =
          [](Pipeline& p) {
            return round_outputs(
                p, 8, 8, [](Code& c, Value v) { return c.binary(Op::OpFMul, v, 256.0F / 255); });
          }}},

    {"unorm10_stored_as_8_bits",
     wrong,
     "Outputs to 10-bit formats keep only 8 bits.",
     {.pipeline =
          [](Pipeline& p) {
            return map_outputs(
                p, [](Format f) { return f.is(Numeric::unorm, 10); },
                [](Code& c, Value v, Format) { return c.snap(v, 255); });
          }}},

    {"unorm16_stored_through_fp16",
     wrong,
     "Outputs to 16-bit UNORM formats pass through fp16.",
     {.pipeline =
          [](Pipeline& p) {
            return map_outputs(
                p, [](Format f) { return f.is(Numeric::unorm, 16); },
                [](Code& c, Value v, Format) { return c.to_half(v); });
          }}},

    {"half_float_clamped",
     wrong,
     "Unblended outputs to 16-bit float formats are clamped to [0, 1].",
     {.pipeline =
          [](Pipeline& p) {
            return map_outputs(
                p, [](Format f) { return f.is(Numeric::floating, 16); },
                [](Code& c, Value v, Format) {
                  return c.glsl(GLSLstd450NClamp, v,
                                {c.shader.floats(v.type, {0}).id, c.shader.floats(v.type, {1}).id});
                });
          }}},

    {"srgb_encodes_alpha",
     wrong,
     "In sRGB formats, alpha is gamma-encoded too.",
     {.pipeline =
          [](Pipeline& p) {
            return map_outputs(
                p, [](Format f) { return f.numeric == Numeric::srgb && f.bits[3]; },
                [](Code& c, Value v, Format) {
                  if (c.shader.lanes_of(v.type) != 4) return v;
                  const Value alpha = c.lane(v, 3);
                  return c.with_lane(
                      v, 3,
                      c.glsl(GLSLstd450Pow, alpha, {c.shader.floats(alpha.type, {1 / 2.2F}).id}));
                });
          }}},

    {"pack_4x8_wrong",
     wrong,
     "The 4×8 pack and unpack built-ins use a scale of 256 for 255.",
     {.pipeline =
          [](Pipeline& p) {
            const bool packs = p.fragment.rewrite([](Code& c, Instruction& in) {
              if (!in.is_glsl(GLSLstd450PackUnorm4x8) && !in.is_glsl(GLSLstd450PackSnorm4x8))
                return false;
              const Value given{c.shader.vector_of(c.shader.float_type(), 4), in.operands[2]};
              return set_if(true, in.operands[2], c.binary(Op::OpFMul, given, 256.0F / 255).id);
            });
            return p.fragment.map_results([](Code& c, const Instruction& in, Value v) {
              const bool unpacks =
                  in.is_glsl(GLSLstd450UnpackUnorm4x8) || in.is_glsl(GLSLstd450UnpackSnorm4x8);
              return unpacks ? c.binary(Op::OpFMul, v, 255.0F / 256) : Value{};
            }) || packs;
          }}},

    {"vector_and_returns_constant",
     wrong,
     "An integer vector AND a constant vector gives the constant.",
     {.pipeline =
          [](Pipeline& p) {
            return p.fragment.rewrite([](Code& c, Instruction& in) {
              if (in.op != Op::OpBitwiseAnd) return false;
              for (const Id operand : Words(in.operands)) {
                if (c.shader.definition(operand).op != Op::OpConstantComposite) continue;
                in.operands = {operand, operand};
                return true;
              }
              return false;
            });
          }}},

    {"float_to_integer_rounds",
     wrong,
     "Converting a float to an integer rounds it, and does not truncate.",
     {.pipeline =
          [](Pipeline& p) {
            return p.fragment.rewrite([](Code& c, Instruction& in) {
              if (in.op != Op::OpConvertFToU) return false;
              const Value given{c.shader.definition(in.operands[0]).type, in.operands[0]};
              return set_if(true, in.operands[0], c.glsl(GLSLstd450RoundEven, given).id);
            });
          }}},

    {"highp_normalize_is_fp16",
     wrong,
     "A full-precision normalize in a fragment shader is good to fp16 only.",
     {.pipeline =
          [](Pipeline& p) {
            return halve(p.fragment, [&](const Instruction& in) {
              return in.is_glsl(GLSLstd450Normalize) && !p.fragment.relaxed(in.id);
            });
          }}},

    {"highp_varyings_are_fp16",
     wrong,
     "Full-precision varyings reach the fragment shader as fp16.",
     {.pipeline =
          [](Pipeline& p) {
            return halve(p.fragment,
                         [&](const Instruction& in) { return is_varying(p.fragment, in); });
          }}},

    {"mixed_precision_varying_clips",
     wrong,
     "If a varying is RelaxedPrecision in one stage only, triangles are clipped at half the depth "
     "range.",
     {.pipeline =
          [](Pipeline& p) { return precisions_differ(p) && map_position(p.vertex, clip_early); }}},

    {"nearest_filter_is_linear",
     wrong,
     "A sampler set to NEAREST magnifies with LINEAR.",
     {.sampler =
          [](VkSamplerCreateInfo& s) {
            return set_if(!s.unnormalizedCoordinates, s.magFilter, VK_FILTER_LINEAR);
          }}},

    {"nearest_blit_is_linear",
     wrong,
     "A NEAREST blit of a non-integer colour image is filtered.",
     {.blit =
          [](Recorder&, Transfer<VkImageBlit>& blit) {
            const Numeric numeric = describe(blit.from.format).numeric;
            return set_if(numeric != Numeric::integer && numeric != Numeric::depth_stencil,
                          blit.filter, VK_FILTER_LINEAR);
          }}},

    {"gather_order_swapped",
     wrong,
     "A gather returns its upper and lower rows swapped.",
     {.pipeline =
          [](Pipeline& p) {
            return p.fragment.map_results([](Code& c, const Instruction& in, Value v) {
              if (in.op != Op::OpImageGather) return Value{};
              return c.emit(Op::OpVectorShuffle, v.type, {v.id, v.id, 3, 2, 1, 0});
            });
          }}},
};

}  // namespace
}  // namespace tileproof::layer
