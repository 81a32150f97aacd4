// Mutants of derivatives and image instructions.
#include "mutants/table.h"

namespace tileproof::layer {
namespace {

using enum spv::Op;
using spv::Dim;
using spv::ImageOperandsMask;

constexpr size_t sample_mask_operand = 2;

bool make_coarse(Code& code, Instruction& in) { return become(in, coarse_derivative(code, in)); }

template <Op along_x>
bool width_along_x(Code& code, Instruction& in) {
  in.op = along_x;
  return on_result<magnitude>(code, in);
}

// Only a variable that the shader already loads is sure to have a descriptor.
bool use_other_resource(Code& code, Instruction& in, size_t index) {
  const Shader& shader = code.shader;
  const Instruction own = shader.definition(in.operands[index]);
  if (own.op != OpLoad) return false;
  for (const Instruction& load : shader.body) {
    if (load.op != OpLoad || load.type != own.type || load.operands[0] == own.operands[0]) continue;
    if (shader.definition(load.operands[0]).op != OpVariable) continue;
    in.operands[index] = code.load(load.operands[0]).id;
    return true;
  }
  return false;
}

bool combine_others(Code& code, Instruction& in) {
  return use_other_resource(code, in, 1) || use_other_resource(code, in, 0);
}

bool extract_other(Code& code, Instruction& in) { return use_other_resource(code, in, 0); }

Value plus_one(Code& code, Value value) { return code.binary(OpFAdd, value, 1.0F); }

Value minus_one(Code& code, Value value) { return with_integer(code, OpISub, value, 1); }

Value zeroed(Code& code, Value value) { return code.shader.zero(value.type); }

Value inverted(Code& code, Value value) {
  return code.binary(OpFSub, code.shader.floats(value.type, {1}), value);
}

// The bias, the level and the gradients each come first among the optional operands.
bool sample_one_level_up(Code& code, Instruction& in) {
  constexpr size_t first = sample_mask_operand + 1;
  if (in.operands.size() == sample_mask_operand) in.operands.push_back(0);
  const uint32_t mask = in.operands[sample_mask_operand];
  if (mask & word(ImageOperandsMask::Grad)) {
    return on_operand<first, doubled>(code, in) && on_operand<first + 1, doubled>(code, in);
  }
  if (mask & word(ImageOperandsMask::Bias | ImageOperandsMask::Lod)) {
    return on_operand<first, plus_one>(code, in);
  }
  in.operands[sample_mask_operand] |= word(ImageOperandsMask::Bias);
  in.operands.insert(in.operands.begin() + first,
                     code.shader.floats(code.shader.float_type(), {1}).id);
  return true;
}

Dim dimensions(const Code& code, const Instruction& in) {
  Instruction type = code.shader.definition(operand(code, in, 0).type);
  if (type.op == OpTypeSampledImage) type = code.shader.definition(type.operands[0]);
  return static_cast<Dim>(type.operands[1]);
}

uint32_t divisor_lane(const Code& code, const Instruction& in) {
  const Dim dim = dimensions(code, in);
  return dim == Dim::Dim1D ? 1 : dim == Dim::Dim3D ? 3 : 2;
}

bool skip_division(Code& code, Instruction& in) {
  const Value place = operand(code, in, 1);
  const Value one = code.shader.floats(code.shader.scalar_of(place.type), {1});
  in.operands[1] = code.with_lane(place, divisor_lane(code, in), one).id;
  return true;
}

bool leave_reference_undivided(Code& code, Instruction& in) {
  const Value divisor = code.lane(operand(code, in, 1), divisor_lane(code, in));
  in.operands[2] = code.binary(OpFMul, operand(code, in, 2), divisor).id;
  return true;
}

Value even_column(Code& code, Value place) {
  const Value even = with_integer(code, OpBitwiseAnd, place, ~1U);
  return code.shader.lanes_of(place.type) == 1 ? even
                                               : code.with_lane(place, 0, code.lane(even, 0));
}

bool read_wrongly(Code& code, Instruction& in) {
  return dimensions(code, in) == Dim::SubpassData ? on_result<exchange_lanes>(code, in)
                                                  : on_operand<1, even_column>(code, in);
}

constexpr Mutant mutants[] = {
    // A fine derivative would do for a plain or a coarse one.
    CORE_TO(OpDPdx, OpDPdy),
    CORE(OpDPdy, "has the wrong sign", on_result<spoil>),
    CORE(OpFwidth, "leaves out y", width_along_x<OpDPdx>),
    CORE(OpDPdxFine, "becomes OpDPdxCoarse", make_coarse),
    CORE(OpDPdyFine, "becomes OpDPdyCoarse", make_coarse),
    CORE(OpFwidthFine, "becomes OpFwidthCoarse", make_coarse),
    CORE_TO(OpDPdxCoarse, OpDPdyCoarse),
    CORE_TO(OpDPdyCoarse, OpDPdxCoarse),
    CORE(OpFwidthCoarse, "leaves out y", width_along_x<OpDPdxCoarse>),

    CORE(OpSampledImage, "takes another of the shader's samplers or images", combine_others),
    CORE(OpImage, "takes another of the shader's images", extract_other),
    CORE(OpImageSampleImplicitLod, "samples one level up", sample_one_level_up),
    CORE(OpImageSampleExplicitLod, "samples one level up", sample_one_level_up),
    CORE(OpImageSampleDrefImplicitLod, "inverts its comparison", on_result<inverted>),
    CORE(OpImageSampleDrefExplicitLod, "inverts its comparison", on_result<inverted>),
    CORE(OpImageSampleProjImplicitLod, "does not divide", skip_division),
    CORE(OpImageSampleProjExplicitLod, "does not divide", skip_division),
    CORE(OpImageSampleProjDrefImplicitLod, "does not divide its reference",
         leave_reference_undivided),
    CORE(OpImageSampleProjDrefExplicitLod, "does not divide its reference",
         leave_reference_undivided),
    CORE(OpImageFetch, "reads only even columns", on_operand<1, even_column>),
    CORE(OpImageGather, "exchanges two texels", on_result<exchange_lanes>),
    CORE(OpImageDrefGather, "exchanges two texels", on_result<exchange_lanes>),
    CORE(OpImageRead, "reads only even columns, or exchanges an attachment's red and green",
         read_wrongly),
    CORE(OpImageWrite, "exchanges red and green", on_operand<2, exchange_lanes>),
    CORE(OpImageQuerySizeLod, "measures the first level", on_operand<1, zeroed>),
    CORE(OpImageQuerySize, "exchanges width and height", on_result<exchange_lanes>),
    CORE(OpImageQueryLod, "answers one level up", on_result<plus_one>),
    CORE(OpImageQueryLevels, "counts one too few", on_result<minus_one>),
    CORE(OpImageQuerySamples, "counts one too few", on_result<minus_one>),
};

}  // namespace

std::span<const Mutant> image_mutants() { return mutants; }

}  // namespace tileproof::layer
