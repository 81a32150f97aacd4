#pragma once

#include "generator/row.h"

// Rows for each operation on values.
namespace tileproof::programs {

// `idioms` are the expressions that compilers rewrite, `chains` seeded ones of a few operations,
// and `pairs` each way of getting a value with each thing that hardware can do to it for free.
TILEPROOF_ENUM(Family, integer, bits, comparison, conversion, arithmetic, rounding, exponential,
               trigonometry, geometry, matrix, idioms, chains, pairs)
// The last two leave the other kind of number at 32 bits.
TILEPROOF_ENUM(Width, highp, mediump, float16, int16)

// The types of a width's numbers.
struct Numbers {
  explicit Numbers(Width its_width) : width(its_width) {}

  Type of(Kind kind, int rows = 1) const {
    const bool is_short =
        width == (kind == Kind::real ? Width::float16 : Width::int16) && kind != Kind::boolean;
    return Type{kind}.with_rows(rows).with_bits(is_short ? 16 : 32);
  }
  uint16_t marks() const { return width == Width::mediump ? kRelaxed : 0; }
  // The bits that its integers may use.
  int integer_bits() const { return width == Width::int16 || width == Width::mediump ? 16 : 32; }

  Width width;
};

// `brief` has each operation once, `plain` as a scalar and as vectors, and `full` also with negated
// and constant operands, and with all of them constant.
enum class Extent { brief, plain, full };

bool has_rows(Family family, Width width);
std::vector<Row> rows_of(Family family, Width width, Extent extent);

std::vector<Row> idiom_rows(const Numbers& numbers);
std::vector<Row> chain_rows(const Numbers& numbers, uint32_t seed, int count);
std::vector<Row> pair_rows(const Numbers& numbers, Extent extent);
// What `pairs` do to floats, as far as it is continuous: a sign, a clamp, a scale or a sum.
std::vector<Value (*)(Value)> float_modifiers();
// Numbers of a lesser width beside full ones, and in variables, arrays and loops.
std::vector<Row> mixed_width_rows(const Numbers& numbers);
std::vector<Row> narrow_call_rows(const Numbers& numbers);
// What a control of floats promises.
std::vector<Row> control_rows(FloatControl control, int bits);
// That NoContraction keeps each operation's own rounding, and its place.
std::vector<Row> precise_rows(int bits);

}  // namespace tileproof::programs
