// Miscompiled varyings, built-ins and derivatives, and shaders that read attachments.
#include "access_chains.h"
#include "fault.h"
#include "shader_edits.h"
#include "shader_values.h"

namespace tileproof::layer {
namespace {

using enum Kind;
using enum spv::Op;
using spv::BuiltIn;
using spv::Decoration;
using spv::StorageClass;

bool is_varying(const Shader& shader, Id pointer, StorageClass storage) {
  return storage_of(shader, pointer) == storage &&
         shader.decoration(root_of(shader, pointer).id, Decoration::Location) != absent;
}

bool lose_copied_uniform(Code& code, Instruction& store) {
  Shader& shader = code.shader;
  if (store.op != OpStore || !is_varying(shader, store.operands[0], StorageClass::Output)) {
    return false;
  }
  const Instruction source = shader.definition(store.operands[1]);
  return source.op == OpLoad && storage_of(shader, source.operands[0]) == StorageClass::Uniform &&
         set_if(true, store.operands[1], shader.zero(source.type).id);
}

// An integer has to stay flat.
bool ignore_on_floats(Shader& shader, Decoration qualifier) {
  return std::erase_if(shader.head, [&](const Instruction& note) {
           return note.op == OpDecorate && note.operands[1] == word(qualifier) &&
                  shader.float_bits(shader.pointee(note.operands[0]));
         }) > 0;
}

// A driver may take the qualifier from either stage.
template <Decoration qualifier>
bool ignore_qualifier(Pipeline& pipeline) {
  ignore_on_floats(pipeline.vertex, qualifier);
  return ignore_on_floats(pipeline.fragment, qualifier);
}

bool lose_packed_varying(Code& code, Instruction& load) {
  Shader& shader = code.shader;
  if (load.op != OpLoad || !is_varying(shader, load.operands[0], StorageClass::Input)) return false;
  const Id variable = root_of(shader, load.operands[0]).id;
  const uint32_t component = shader.decoration(variable, Decoration::Component);
  return component != absent && component >= 2 && become(load, shader.zero(load.type));
}

// The rest of the shader decides how its compiler happens to round the position.
bool ignore_invariant(Pipeline& pipeline) {
  Shader& shader = pipeline.vertex;
  if (!has_invariant(shader)) return false;
  const float scale = 1 - shader.body.size() % 61 * 0x1p-22F;
  return map_position(shader, [&](Code& code, Value position) {
    return code.binary(OpFMul, position, shader.floats(position.type, {1, 1, scale, 1}));
  });
}

bool invert_fragment_w(Code& code, Instruction& load) {
  Shader& shader = code.shader;
  if (load.op != OpLoad) return false;
  const Id variable = root_of(shader, load.operands[0]).id;
  if (shader.decoration(variable, Decoration::BuiltIn) != word(BuiltIn::FragCoord)) return false;
  const std::vector steps = steps_of(shader, shader.definition(load.operands[0]));
  if (!steps.empty() && steps[0].index != 3) return false;
  const Value given = repeat(code, load);
  const Value inverse = code.binary(OpFDiv, shader.floats(given.type, {1}), given);
  return become(load, steps.empty() ? code.with_lane(given, 3, code.lane(inverse, 3)) : inverse);
}

Value only_local_x(Code& code, Value index) {
  Shader& shader = code.shader;
  const Id place = shader.built_in(BuiltIn::LocalInvocationId, shader.vector_of(index.type, 3));
  return cast(code, code.lane(code.load(place), 0), index.type);
}

bool derive_first_lanes_only(Code& code, Instruction& in) {
  if (!is_derivative(in.op) || code.shader.lanes_of(in.type) < 3) return false;
  const Value result = repeat(code, in);
  return become(in, code.with_lane(result, 2, code.lane(result, 0)));
}

bool lose_computed_bias(Code& code, Instruction& in) {
  const bool biased = in.op == OpImageSampleImplicitLod && in.operands.size() > 3 &&
                      (in.operands[2] & word(spv::ImageOperandsMask::Bias));
  return biased && !is_constant(code.shader, in.operands[3]) &&
         set_if(true, in.operands[3], code.shader.zero(operand(code, in, 3).type).id);
}

bool sample_first_level(Code& code, Instruction& in) {
  Shader& shader = code.shader;
  if (in.op != OpImageSampleImplicitLod || in.operands.size() != 2 ||
      code.in_function == shader.entry_function()) {
    return false;
  }
  in.op = OpImageSampleExplicitLod;
  in.operands.push_back(word(spv::ImageOperandsMask::Lod));
  in.operands.push_back(shader.floats(shader.float_type(), {0}).id);
  return true;
}

bool spoil_specialized_fetches(Pipeline& pipeline) {
  const bool specialized = std::ranges::any_of(
      pipeline.fragment.globals,
      [](const Instruction& in) { return in.op >= OpSpecConstantTrue && in.op <= OpSpecConstant; });
  return specialized && map_fetches(pipeline, [](Input) { return true; }, exchange_lanes);
}

bool order_without_sign(Code&, Instruction& in) {
  const bool is_signed =
      in.is_glsl(GLSLstd450SMin) || in.is_glsl(GLSLstd450SMax) || in.is_glsl(GLSLstd450SClamp);
  // Each stands just after its unsigned twin.
  if (is_signed) --in.operands[1];
  return is_signed;
}

bool clamp_early(Code& code, Instruction& in) {
  return in.op == OpAccessChain &&
         storage_of(code.shader, in.id) != StorageClass::UniformConstant &&
         clamp_indices(code, in, 1);
}

const Faults faults{
    // After PPSSPP's issue 15661.
    {"varying_copied_from_uniform_lost",
     wrong,
     "A varying that is copied unchanged from a uniform buffer arrives as zero.",
     {.pipeline = [](Pipeline& p) { return at_each<lose_copied_uniform>(p.vertex); }}},
    {"noperspective_ignored",
     wrong,
     "A NoPerspective varying is interpolated with perspective.",
     {.pipeline = ignore_qualifier<Decoration::NoPerspective>}},
    {"flat_floats_interpolated",
     wrong,
     "A Flat varying of floats is interpolated.",
     {.pipeline = ignore_qualifier<Decoration::Flat>}},
    {"upper_component_varying_lost",
     wrong,
     "A varying that starts at component 2 or 3 of its location reads as zero.",
     {.pipeline = [](Pipeline& p) { return at_each<lose_packed_varying>(p.fragment); }}},
    // After PPSSPP's issue 18357.
    {"invariant_position_drifts",
     wrong,
     "An Invariant position's depth is off by a few steps, which differ from shader to shader.",
     {.pipeline = ignore_invariant}},
    // After three.js's issue 10331.
    {"front_facing_inverted",
     wrong,
     "gl_FrontFacing is inverted.",
     {.pipeline =
          [](Pipeline& p) { return map_built_in(p.fragment, BuiltIn::FrontFacing, spoil); }}},
    {"frag_coord_w_not_inverted",
     wrong,
     "gl_FragCoord.w holds the clip-space w, and not its reciprocal.",
     {.pipeline = [](Pipeline& p) { return at_each<invert_fragment_w>(p.fragment); }}},
    {"local_index_is_local_x",
     wrong,
     "gl_LocalInvocationIndex ignores y and z.",
     {.compute_shader =
          [](Shader& s) { return map_built_in(s, BuiltIn::LocalInvocationIndex, only_local_x); }}},
    {"derivative_repeats_lane",
     wrong,
     "A derivative of three or four lanes gives the first lane's for the third.",
     {.shader = at_each<derive_first_lanes_only>}},
    {"computed_lod_bias_ignored",
     wrong,
     "A sample's bias is ignored unless it is a constant.",
     {.shader = at_each<lose_computed_bias>}},
    {"implicit_lod_zero_in_function",
     wrong,
     "In a called function, a sample with an implicit level of detail takes level zero.",
     {.shader = at_each<sample_first_level>}},
    // After Godot's pull request 113467.
    {"specialization_spoils_fetch",
     wrong,
     "In a shader with a specialization constant, used or not, a fetch exchanges red and green.",
     {.pipeline = spoil_specialized_fetches}},
    {"fetching_shader_orders_unsigned",
     wrong,
     "In a shader that reads an input attachment, signed min, max and clamp are unsigned.",
     {.pipeline =
          [](Pipeline& p) {
            return !p.inputs_read().empty() && at_each<order_without_sign>(p.fragment);
          }}},
    {"multisampled_fetching_shader_misindexes",
     wrong,
     "In a multisampled shader that reads an input attachment, no computed index reaches the last "
     "element.",
     {.pipeline =
          [](Pipeline& p) {
            return p.multisampled() && !p.inputs_read().empty() && at_each<clamp_early>(p.fragment);
          }}},
};

}  // namespace
}  // namespace tileproof::layer
