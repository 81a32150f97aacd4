#pragma once

#include "base/names.h"

// X(name, operands, their kind, result). The names are SPIR-V's and GLSL.std.450's own, and so are
// the operands and their order. typing.cpp has the rule for each that is `mixed` or `special`.
// clang-format off
#define TILEPROOF_CORE_OPS(X) \
  X(SNegate, 1, sint, same) X(IAdd, 2, integer, same) X(ISub, 2, integer, same) \
  X(IMul, 2, integer, same) X(UDiv, 2, uint, same) X(SDiv, 2, sint, same) X(UMod, 2, uint, same) \
  X(SRem, 2, sint, same) X(SMod, 2, sint, same) X(IAddCarry, 2, uint, pair) \
  X(ISubBorrow, 2, uint, pair) X(UMulExtended, 2, uint, pair) X(SMulExtended, 2, sint, pair) \
  X(ShiftRightLogical, 2, uint, same) X(ShiftRightArithmetic, 2, sint, same) \
  X(ShiftLeftLogical, 2, integer, same) X(BitwiseOr, 2, integer, same) \
  X(BitwiseXor, 2, integer, same) X(BitwiseAnd, 2, integer, same) X(Not, 1, integer, same) \
  X(BitReverse, 1, integer, same) X(BitCount, 1, integer, same) \
  X(BitFieldInsert, 4, mixed, same) X(BitFieldSExtract, 3, mixed, same) \
  X(BitFieldUExtract, 3, mixed, same) \
  X(IEqual, 2, integer, truth) X(INotEqual, 2, integer, truth) X(UGreaterThan, 2, uint, truth) \
  X(SGreaterThan, 2, sint, truth) X(UGreaterThanEqual, 2, uint, truth) \
  X(SGreaterThanEqual, 2, sint, truth) X(ULessThan, 2, uint, truth) X(SLessThan, 2, sint, truth) \
  X(ULessThanEqual, 2, uint, truth) X(SLessThanEqual, 2, sint, truth) \
  X(LogicalEqual, 2, boolean, same) X(LogicalNotEqual, 2, boolean, same) \
  X(LogicalOr, 2, boolean, same) X(LogicalAnd, 2, boolean, same) X(LogicalNot, 1, boolean, same) \
  X(Any, 1, boolean, scalar) X(All, 1, boolean, scalar) \
  X(FNegate, 1, real, same) X(FAdd, 2, real, same) X(FSub, 2, real, same) X(FMul, 2, real, same) \
  X(FDiv, 2, real, same) X(FRem, 2, real, same) X(FMod, 2, real, same) \
  X(QuantizeToF16, 1, real, same) X(IsNan, 1, real, truth) X(IsInf, 1, real, truth) \
  X(FOrdEqual, 2, real, truth) X(FUnordEqual, 2, real, truth) X(FOrdNotEqual, 2, real, truth) \
  X(FUnordNotEqual, 2, real, truth) X(FOrdLessThan, 2, real, truth) \
  X(FUnordLessThan, 2, real, truth) X(FOrdGreaterThan, 2, real, truth) \
  X(FUnordGreaterThan, 2, real, truth) X(FOrdLessThanEqual, 2, real, truth) \
  X(FUnordLessThanEqual, 2, real, truth) X(FOrdGreaterThanEqual, 2, real, truth) \
  X(FUnordGreaterThanEqual, 2, real, truth) \
  X(Dot, 2, real, scalar) X(VectorTimesScalar, 2, mixed, same) \
  X(MatrixTimesScalar, 2, mixed, same) X(VectorTimesMatrix, 2, mixed, special) \
  X(MatrixTimesVector, 2, mixed, special) X(MatrixTimesMatrix, 2, mixed, special) \
  X(OuterProduct, 2, mixed, special) X(Transpose, 1, mixed, special) \
  X(ConvertFToU, 1, real, given) X(ConvertFToS, 1, real, given) X(ConvertSToF, 1, sint, given) \
  X(ConvertUToF, 1, uint, given) X(UConvert, 1, uint, given) X(SConvert, 1, sint, given) \
  X(FConvert, 1, real, given) X(Bitcast, 1, mixed, given) \
  X(Select, 3, mixed, special) X(VectorExtractDynamic, 2, mixed, scalar) \
  X(VectorInsertDynamic, 3, mixed, same) X(VectorShuffle, 2, mixed, special) \
  X(CompositeConstruct, kAny, mixed, given) X(CompositeExtract, 1, mixed, special) \
  X(CompositeInsert, 2, mixed, special) X(CopyObject, 1, mixed, same) \
  X(DPdx, 1, real, same) X(DPdy, 1, real, same) X(Fwidth, 1, real, same) \
  X(DPdxFine, 1, real, same) X(DPdyFine, 1, real, same) X(FwidthFine, 1, real, same) \
  X(DPdxCoarse, 1, real, same) X(DPdyCoarse, 1, real, same) X(FwidthCoarse, 1, real, same) \
  X(IsHelperInvocationEXT, 0, mixed, given)

#define TILEPROOF_GLSL_OPS(X) \
  X(SAbs, 1, sint, same) X(SSign, 1, sint, same) X(UMin, 2, uint, same) X(SMin, 2, sint, same) \
  X(UMax, 2, uint, same) X(SMax, 2, sint, same) X(UClamp, 3, uint, same) X(SClamp, 3, sint, same) \
  X(FindILsb, 1, integer, same) X(FindSMsb, 1, sint, same) X(FindUMsb, 1, uint, same) \
  X(Round, 1, real, same) X(RoundEven, 1, real, same) X(Trunc, 1, real, same) \
  X(FAbs, 1, real, same) X(FSign, 1, real, same) X(Floor, 1, real, same) X(Ceil, 1, real, same) \
  X(Fract, 1, real, same) X(FMin, 2, real, same) X(FMax, 2, real, same) X(FClamp, 3, real, same) \
  X(NMin, 2, real, same) X(NMax, 2, real, same) X(NClamp, 3, real, same) X(FMix, 3, real, same) \
  X(Step, 2, real, same) X(SmoothStep, 3, real, same) X(Fma, 3, real, same) \
  X(Radians, 1, real, same) X(Degrees, 1, real, same) X(Sin, 1, real, same) X(Cos, 1, real, same) \
  X(Tan, 1, real, same) X(Asin, 1, real, same) X(Acos, 1, real, same) X(Atan, 1, real, same) \
  X(Atan2, 2, real, same) X(Sinh, 1, real, same) X(Cosh, 1, real, same) X(Tanh, 1, real, same) \
  X(Asinh, 1, real, same) X(Acosh, 1, real, same) X(Atanh, 1, real, same) X(Pow, 2, real, same) \
  X(Exp, 1, real, same) X(Log, 1, real, same) X(Exp2, 1, real, same) X(Log2, 1, real, same) \
  X(Sqrt, 1, real, same) X(InverseSqrt, 1, real, same) X(Ldexp, 2, mixed, same) \
  X(Modf, 2, mixed, same) X(ModfStruct, 1, real, pair) X(Frexp, 2, mixed, same) \
  X(FrexpStruct, 1, real, special) X(Length, 1, real, scalar) X(Distance, 2, real, scalar) \
  X(Cross, 2, real, same) X(Normalize, 1, real, same) X(FaceForward, 3, real, same) \
  X(Reflect, 2, real, same) X(Refract, 3, mixed, same) X(Determinant, 1, mixed, scalar) \
  X(MatrixInverse, 1, mixed, same) \
  X(PackSnorm4x8, 1, real, special) X(PackUnorm4x8, 1, real, special) \
  X(PackSnorm2x16, 1, real, special) X(PackUnorm2x16, 1, real, special) \
  X(PackHalf2x16, 1, real, special) X(UnpackSnorm4x8, 1, uint, special) \
  X(UnpackUnorm4x8, 1, uint, special) X(UnpackSnorm2x16, 1, uint, special) \
  X(UnpackUnorm2x16, 1, uint, special) X(UnpackHalf2x16, 1, uint, special) \
  X(InterpolateAtCentroid, 1, mixed, same) X(InterpolateAtSample, 2, mixed, same) \
  X(InterpolateAtOffset, 2, mixed, same)

// The first operand is a texture. One literal says which image operands follow the usual ones.
#define TILEPROOF_TEXTURE_OPS(X) \
  X(ImageSampleImplicitLod, 2, mixed, given) X(ImageSampleExplicitLod, 2, mixed, given) \
  X(ImageSampleDrefImplicitLod, 3, mixed, given) X(ImageSampleDrefExplicitLod, 3, mixed, given) \
  X(ImageSampleProjImplicitLod, 2, mixed, given) X(ImageSampleProjExplicitLod, 2, mixed, given) \
  X(ImageSampleProjDrefImplicitLod, 3, mixed, given) \
  X(ImageSampleProjDrefExplicitLod, 3, mixed, given) X(ImageGather, 3, mixed, given) \
  X(ImageDrefGather, 3, mixed, given) X(ImageQueryLod, 2, mixed, given) \
  X(ImageFetch, 2, mixed, given) X(ImageQuerySizeLod, 2, mixed, given) \
  X(ImageQuerySize, 1, mixed, given) X(ImageQueryLevels, 1, mixed, given) \
  X(ImageQuerySamples, 1, mixed, given)

// Each takes a pointer and a value, and gives what was there.
#define TILEPROOF_ATOMIC_OPS(X) \
  X(AtomicIAdd, 2, mixed, same) X(AtomicSMin, 2, mixed, same) X(AtomicUMin, 2, mixed, same) \
  X(AtomicSMax, 2, mixed, same) X(AtomicUMax, 2, mixed, same) X(AtomicAnd, 2, mixed, same) \
  X(AtomicOr, 2, mixed, same) X(AtomicXor, 2, mixed, same) X(AtomicExchange, 2, mixed, same)

// The tree's own, which tree.h explains.
#define TILEPROOF_TREE_OPS(X) \
  X(constant, 0, mixed, given) X(specialized, 0, mixed, given) X(variable, kAny, mixed, given) \
  X(built_in, 0, mixed, given) X(image, 0, mixed, given) X(function, kAny, mixed, given) \
  X(parameter, 0, mixed, given) X(call, kAny, mixed, given) X(chain, 2, mixed, given) \
  X(load, 1, mixed, same) X(store, 2, mixed, nothing) X(array_length, 1, mixed, given) \
  X(read_attachment, 1, mixed, given) X(read_sample, 2, mixed, given) \
  X(write_image, 2, mixed, nothing) X(read_image, 1, mixed, given) X(image_size, 0, mixed, given) \
  X(branch, 1, boolean, nothing) X(loop, kAny, mixed, nothing) X(choice, 1, integer, nothing) \
  X(leave, 0, mixed, nothing) X(go_on, 0, mixed, nothing) X(give, kAny, mixed, nothing) \
  X(kill, 0, mixed, nothing) X(terminate, 0, mixed, nothing) X(demote, 0, mixed, nothing) \
  X(barrier, 0, mixed, nothing) X(remark, 0, mixed, nothing)

#define TILEPROOF_OPS(X) \
  TILEPROOF_CORE_OPS(X) TILEPROOF_GLSL_OPS(X) TILEPROOF_TEXTURE_OPS(X) TILEPROOF_ATOMIC_OPS(X) \
  TILEPROOF_TREE_OPS(X)
// clang-format on

namespace tileproof::tree {

enum class Op : uint8_t {
#define TILEPROOF_OP(name, ...) name,
  TILEPROOF_OPS(TILEPROOF_OP)
#undef TILEPROOF_OP
};

std::span<const std::string_view> names_of(Op);

struct Signature {
  static constexpr int kAny = -1;
  // Unless they are `mixed`, all operands are scalars or vectors of one type.
  enum class Takes : uint8_t { boolean, sint, uint, integer, real, mixed };
  // The first four follow from the first operand's type.
  enum class Gives : uint8_t { same, truth, scalar, pair, special, given, nothing };

  int operands;
  Takes takes;
  Gives gives;
};

const Signature& signature_of(Op op);

// These go by the order of the lists above.
constexpr bool is_among(Op op, Op first, Op last) { return op >= first && op <= last; }
constexpr bool is_derivative(Op op) { return is_among(op, Op::DPdx, Op::FwidthCoarse); }
constexpr bool is_interpolation(Op op) {
  return is_among(op, Op::InterpolateAtCentroid, Op::InterpolateAtOffset);
}
constexpr bool is_extended(Op op) { return is_among(op, Op::SAbs, Op::InterpolateAtOffset); }
constexpr bool is_on_texture(Op op) {
  return is_among(op, Op::ImageSampleImplicitLod, Op::ImageQuerySamples);
}
constexpr bool takes_sampler(Op op) {
  return is_among(op, Op::ImageSampleImplicitLod, Op::ImageQueryLod);
}
constexpr bool is_atomic(Op op) { return is_among(op, Op::AtomicIAdd, Op::AtomicExchange); }
// It only moves scalars about.
constexpr bool is_mover(Op op) { return is_among(op, Op::Select, Op::CopyObject); }
// Each lane of its result depends on that lane of its operands, or on an operand that is a scalar.
constexpr bool is_by_lane(Op op) {
  return is_among(op, Op::SNegate, Op::LogicalNot) ||
         is_among(op, Op::FNegate, Op::FUnordGreaterThanEqual) ||
         is_among(op, Op::ConvertFToU, Op::FConvert) || is_among(op, Op::SAbs, Op::FrexpStruct);
}

// The image operands, with SPIR-V's bits. Their values follow in this order; a gradient has two.
enum ImageOperand : uint8_t {
  kBias = 1,
  kLod = 2,
  kGradient = 4,
  kConstantOffset = 8,
  kSampleIndex = 64
};

}  // namespace tileproof::tree
