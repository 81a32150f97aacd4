// Expressions that compilers recognise and rewrite, at operands where a careless rewrite is wrong.

#include <algorithm>

#include "generator/operations.h"

namespace tileproof::programs {
namespace {

// `top` is the number of an integer's highest bit.
struct Terms {
  Value a;
  Value b;
  Value c;
  int top;

  Value to(Value x, Kind kind) const {
    return x.to(kind, kind == a.type().kind ? a.type().bits : 32);
  }
  Value truth(Value x) const { return x.to(a.type().kind, a.type().bits); }
  Value as(Value x, Kind kind) const { return x.bits_as(kind); }
};

struct Idiom {
  const char* text;
  Value (*body)(Value a, Value b, Value c, const Terms& t);
};

Value floor_of(Value x) { return op(Op::Floor, {x}); }
Value fract_of(Value x) { return op(Op::Fract, {x}); }
Value sqrt_of(Value x) { return op(Op::Sqrt, {x}); }
Value sign_of(Value x) { return op(x.type().is_integer() ? Op::SSign : Op::FSign, {x}); }
Value mix(Value x, Value y, Value share) { return op(Op::FMix, {x, y, share}); }

// A failure quotes it as it stands here.
#define IDIOM(...)                                                                                 \
  Idiom {                                                                                          \
    #__VA_ARGS__, []([[maybe_unused]] Value a, [[maybe_unused]] Value b, [[maybe_unused]] Value c, \
                     [[maybe_unused]] const Terms& t) { return __VA_ARGS__; }                      \
  }

// clang-format off
// NOLINTBEGIN(misc-redundant-expression)
const Idiom kOfAnyInteger[]{
    IDIOM(a * b + c), IDIOM(c - a * b), IDIOM((a << 3) + b), IDIOM(a + b + c), IDIOM(a - (b - c)),
    IDIOM(a + 1 > a), IDIOM(a + b < a), IDIOM(a - b < c), IDIOM(a - b > 0), IDIOM(a + 5 < b + 5),
    IDIOM(a * 4 / 4), IDIOM(a * 2 == b * 2), IDIOM(a - a / b * b), IDIOM(a / 3 / 5),
    IDIOM((a << 8) >> 8), IDIOM((a >> 4) << 4), IDIOM((a << (t.top - 7)) >> (t.top - 7)),
    IDIOM((a << 9) << (t.top - 4)), IDIOM((a >> 9) >> (t.top - 4)), IDIOM((a << 4) >> 9),
    IDIOM(a << (b & t.top)), IDIOM(a >> (b & t.top)), IDIOM(a << (b & 7)), IDIOM(a >> t.top),
    IDIOM((a >> 8) & 255), IDIOM((a >> (t.top - 7)) & 255), IDIOM((a & 0x7f00) >> 8),
    IDIOM((a >> (t.top - 3)) & 255), IDIOM((a >> (b & 7)) & ((1 << (c & 7)) - 1)),
    IDIOM((a & b) | (~a & c)), IDIOM((a & 0xff) | (b & 0x7f00)), IDIOM((a & 0xfff) + (b << 8)),
    IDIOM(~a & ~b), IDIOM(~(a ^ b)), IDIOM(~a + 1), IDIOM(a & (a - 1)), IDIOM((a ^ b) ^ a),
    IDIOM((a & 8) != 0), IDIOM((a & b) == b), IDIOM((a | b) == 0), IDIOM((a & 255) < (b & 255)),
    IDIOM((a + b) >> 1), IDIOM((a & b) + ((a ^ b) >> 1)), IDIOM((a & 255) * (b & 255) / 255),
    IDIOM(select(a < b, a, b)), IDIOM(select(a < b, b, c)), IDIOM(select(!(a >= b), c, a)),
    IDIOM(select(a == 0, b, a)), IDIOM(select(a == b, a, b)), IDIOM(select(a > b, a - b, b - a)),
    IDIOM(min(max(a, b), c)), IDIOM(max(min(a, 100), 200)), IDIOM(max(min(a, 255), 0)),
    IDIOM(min(a, b) < c), IDIOM(min(min(a, b), c)), IDIOM(max(a, b) - min(a, b)),
    IDIOM(a < b && a < c), IDIOM(a < b || a >= c), IDIOM(!(a < b && b != c)), IDIOM(a == 0 && b == 0),
    IDIOM((a < b) != (b < c)), IDIOM(t.truth(a < b) + c), IDIOM(c & (0 - t.truth(a != b))),
    IDIOM(t.truth(a > b) - t.truth(a < b)), IDIOM(t.truth(a < b) == 1), IDIOM(a - a), IDIOM(a == a),
    IDIOM(t.to(a & 255, Kind::real)), IDIOM(t.to((a >> 8) & 255, Kind::real) / 255),
    IDIOM(t.to(a >> (t.top - 7), Kind::real)), IDIOM(t.to(a, Kind::real) < t.to(b, Kind::real))};
const Idiom kOfSigned[]{
    IDIOM(abs(a) >= 0), IDIOM(-a < 0), IDIOM(-a < -b), IDIOM(abs(a - b)), IDIOM(-abs(a)), IDIOM(-a / 4),
    IDIOM(select(a < 0, -a, a)), IDIOM((a ^ (a >> t.top)) - (a >> t.top)), IDIOM(a * sign_of(b)),
    IDIOM(clamp(a, -1, 1)), IDIOM(clamp(a, -128, 127)), IDIOM(max(a, -a)), IDIOM(-a * b),
    IDIOM(a >= 0 && a < b), IDIOM((a & 0x7fff) % 8), IDIOM(-(a >> t.top)), IDIOM(min(-a, -b))};
const Idiom kOfWords[]{
    IDIOM((a << 5) | (a >> 27)), IDIOM((a << (b & 31)) | (a >> ((32 - b) & 31))),
    IDIOM((a << 16) | (b >> 16)), IDIOM((a & 0xffff) | (b << 16)), IDIOM((a & 0xffff) * (b & 0xffff)),
    IDIOM((a & 0xffffff) * (b & 0xffffff)), IDIOM((a >> 7) * (b >> 7)), IDIOM((a & 0xffff) * b),
    IDIOM((a << 24) | ((a & 0xff00) << 8) | ((a >> 8) & 0xff00) | (a >> 24)),
    IDIOM(min(a, ~b) + b), IDIOM(max(a, b) - b), IDIOM(a < 0), IDIOM(a - 1 < b), IDIOM(a % 24 / 8),
    IDIOM(t.as(a, Kind::sint) >> 31), IDIOM(t.as(a, Kind::sint) < t.as(b, Kind::sint)),
    IDIOM(t.to(t.to(a >> 9, Kind::real), Kind::uint)), IDIOM(31 - op(Op::FindUMsb, {a})),
    IDIOM(t.as((a >> 9) | 0x3f800000, Kind::real) - 1), IDIOM(op(Op::BitCount, {a & b}) + c),
    IDIOM(op(Op::UnpackHalf2x16, {a >> 16})[0]), IDIOM(op(Op::UnpackHalf2x16, {a << 16})[1]),
    IDIOM(op(Op::UnpackUnorm4x8, {a})[2]), IDIOM(op(Op::PackUnorm4x8, {op(Op::UnpackUnorm4x8, {a}).lanes("zyxw")})),
    IDIOM(op(Op::PackSnorm4x8, {op(Op::UnpackSnorm4x8, {a})})), IDIOM(op(Op::BitReverse, {a}) >> 24)};
const Idiom kOfReals[]{
    IDIOM(a * b + c), IDIOM(a * b - c), IDIOM(c - a * b), IDIOM(-(a * b) - c), IDIOM(abs(a * b) + c),
    IDIOM(a * 0.5 + 0.5), IDIOM(a * 2 - 1), IDIOM((a + b) * 0.5), IDIOM((a * b) * 4), IDIOM(1 - (1 - a)),
    IDIOM(a * b + a * c), IDIOM(a + (b - a) * c), IDIOM(a * (1 - c) + b * c), IDIOM(a / b / c),
    IDIOM(a / (b * c)), IDIOM(1 / (1 / a)), IDIOM(1 / sqrt_of(a)), IDIOM(a / sqrt_of(b)),
    IDIOM(sqrt_of(a * a)), IDIOM(a * a * a), IDIOM(-(-a)), IDIOM(abs(-a)), IDIOM(-abs(a) * abs(b)),
    IDIOM(abs(a) + -abs(b)), IDIOM(-(a - b)), IDIOM(abs(a - b)), IDIOM(a - a), IDIOM(0 - a),
    IDIOM(min(max(a, 0), 1)), IDIOM(max(min(a, 1), 0)), IDIOM(max(min(a, 0), 1)), IDIOM(clamp(a, -1, 1)),
    IDIOM(clamp(a, 0, 1) * b), IDIOM(clamp(a + b, 0, 1)), IDIOM(clamp(a * b + c, 0, 1)),
    IDIOM(clamp(a, 0, 2)), IDIOM(clamp(clamp(a, 0.25, 3), 0, 1)), IDIOM(-clamp(-a, 0, 1)),
    IDIOM(1 - clamp(a, 0, 1)), IDIOM(clamp(a, 0, 1) + clamp(b, 0, 1)), IDIOM(max(a * b, 0)),
    IDIOM(min(-a, -b)), IDIOM(max(a, -a)), IDIOM(min(a, abs(a))), IDIOM(max(min(a, b), min(max(a, b), c))),
    IDIOM(select(a < b, a, b)), IDIOM(select(a >= 0, b, -b)), IDIOM(select(a < 0, -a, a)),
    IDIOM(select(!(a <= b), c, a)), IDIOM(select(a == 0, b, c)), IDIOM(select(a > b, t.truth(a < c), c)),
    IDIOM(-a < -b), IDIOM(-a >= b), IDIOM(a - b < 0), IDIOM(a + b >= 0), IDIOM(a * b > 0), IDIOM(abs(a) > 0),
    IDIOM(-abs(a) >= 0), IDIOM(clamp(a, 0, 1) > 0), IDIOM(clamp(a, 0, 1) < b), IDIOM(min(a, b) >= c),
    IDIOM(a < b && a < c), IDIOM(a < b || a < c), IDIOM(!(a < b) && !(a > b)), IDIOM(a * a >= b),
    IDIOM(t.truth(a < b) * c), IDIOM(1 - t.truth(a < b)), IDIOM(-t.truth(a != b)),
    IDIOM(t.truth(a < b) + t.truth(b < c)), IDIOM(max(t.truth(a < b), t.truth(b < c))),
    IDIOM(mix(a, b, t.truth(a < c))), IDIOM(mix(0, a, b)), IDIOM(mix(a, b, clamp(c, 0, 1))), IDIOM(mix(a, a, b)),
    IDIOM(op(Op::SmoothStep, {0, 1, a})), IDIOM(sign_of(a) * b), IDIOM(sign_of(a) * abs(a)),
    IDIOM(a - floor_of(a)), IDIOM(floor_of(a + 0.5)), IDIOM(-floor_of(-a)), IDIOM(a - fract_of(a)),
    IDIOM(floor_of(a * 4) * 0.25), IDIOM(fract_of(floor_of(a) * 0.5)), IDIOM(floor_of(abs(a)) * sign_of(a)),
    IDIOM(t.to(floor_of(a), Kind::sint)), IDIOM(t.to(op(Op::Ceil, {a}), Kind::sint)),
    IDIOM(t.to(op(Op::RoundEven, {a}), Kind::sint)), IDIOM(t.to(t.to(a, Kind::sint), Kind::real)),
    IDIOM(t.to(clamp(a, 0, 1) * 255 + 0.5, Kind::uint)), IDIOM(t.to(-a, Kind::sint)), IDIOM(t.to(abs(a), Kind::uint)),
    IDIOM(t.to(max(a, 0), Kind::uint) + 1), IDIOM(op(Op::Exp2, {op(Op::Log2, {a}) * b})),
    IDIOM(op(Op::Exp2, {-abs(a)})), IDIOM(op(Op::Pow, {1 - clamp(a, 0, 1), 5})), IDIOM(op(Op::Pow, {abs(a), b})),
    IDIOM(op(Op::Sin, {a}) * op(Op::Cos, {a})), IDIOM(op(Op::Dot, {join({a, b, 1}), join({c, 0, b})})),
    IDIOM(op(Op::Normalize, {join({a, b, c})})[1]), IDIOM(op(Op::Length, {join({a, b})}) < c)};
// NOLINTEND(misc-redundant-expression)
// clang-format on

#undef IDIOM

}  // namespace

std::vector<Row> idiom_rows(const Numbers& numbers) {
  std::vector<Row> rows;
  const auto add = [&](std::span<const Idiom> idioms, Kind kind, size_t every = 1) {
    const Type type = numbers.of(kind);
    if (numbers.width >= Width::float16 && type.bits == 32) return;
    for (size_t i = kind == Kind::uint ? every - 1 : 0; i < idioms.size(); i += every) {
      const auto body = [own = idioms[i].body, top = numbers.integer_bits() - 1](Builder&,
                                                                                 const Values& x) {
        return subject(own(x[0], x[1], x[2], {x[0], x[1], x[2], top}));
      };
      std::string text = idioms[i].text;
      rows.push_back(
          {spelling_of(type) + " " + text,
           std::vector(3, Operand{type, kind == Kind::real ? Pool::moderate : Pool::any}), body,
           numbers.marks()});
    }
  };
  const size_t every = numbers.width == Width::highp ? 1 : 2;
  add(kOfAnyInteger, Kind::sint, every);
  add(kOfAnyInteger, Kind::uint, every);
  add(kOfSigned, Kind::sint);
  if (numbers.width == Width::highp) add(kOfWords, Kind::uint);
  add(kOfReals, Kind::real);
  return rows;
}

}  // namespace tileproof::programs
