// The reference's encodings of a field, against values that are known from elsewhere.

#include "shaders/deferred/codes.h"

#include <gtest/gtest.h>

#include <set>

#include "base/random.h"

namespace tileproof::reference {
namespace {

using CodeSet = std::set<uint32_t>;

// Over all the outcomes that are open.
CodeSet codes_of(const Field& field, int bits, double value) {
  const Real given(value, 0, kSingleUlp);
  const Real number = field.encoding == Encoding::floating ? given : share_of_range(field, given);
  CodeSet codes;
  Choices choices;
  for (bool has_more = true; has_more; has_more = choices.next()) {
    const CodeRange range = encode_bits(field, bits, number, choices);
    for (uint32_t code = range.low; code <= range.high; ++code) codes.insert(code);
  }
  return codes;
}

TEST(Codes, a_rounding_rule_moves_the_steps) {
  const double value = 4000.55 / 4095;
  EXPECT_EQ(codes_of({}, 12, value), CodeSet{4001});
  EXPECT_EQ(codes_of({.rounding = RoundingRule{}}, 12, value), CodeSet{4000});
  EXPECT_EQ(codes_of({.rounding = RoundingRule{0, 4095.5}}, 12, value), CodeSet{4001});
  EXPECT_EQ(codes_of({.rounding = RoundingRule{0, 4095.5}}, 12, 100.55 / 4095), CodeSet{100});
  EXPECT_EQ(codes_of({.rounding = RoundingRule{0, 4096}}, 12, 1), CodeSet{4095});
}

TEST(Codes, ranges_and_curves_have_their_known_points) {
  EXPECT_EQ(codes_of({.range = {0, 0.5}}, 4, 0.2), CodeSet{6});
  EXPECT_EQ(codes_of({.range = {0, 0.5}}, 4, 0.7), CodeSet{15});
  EXPECT_EQ(codes_of({.curve = Curve{CurveKind::gamma, 2.2}}, 8, 0.5), CodeSet{186});
  EXPECT_EQ(codes_of({.curve = Curve{CurveKind::gamma, 2.2}}, 8, 0), CodeSet{0});
  EXPECT_EQ(codes_of({.curve = Curve{CurveKind::srgb}}, 8, 0.5), CodeSet{188});
  EXPECT_EQ(codes_of({.curve = Curve{CurveKind::srgb}}, 8, 0.002), CodeSet{7});
  EXPECT_EQ(codes_of({.range = {1, 1000}, .curve = Curve{CurveKind::log, 999}}, 8, 10),
            CodeSet{85});
}

TEST(Codes, signed_ones_are_twos_complement_and_may_straddle_zero) {
  const Field snorm{.is_signed = true, .range = {-1, 1}};
  EXPECT_EQ(codes_of(snorm, 8, -1), CodeSet{0x81});
  EXPECT_EQ(codes_of(snorm, 8, 1), CodeSet{0x7f});
  EXPECT_EQ(codes_of(snorm, 8, -0.5 / 127), (CodeSet{0, 0xff}));
}

TEST(Codes, a_packed_half_may_round_either_way_and_be_flushed) {
  const Field half{.encoding = Encoding::floating};
  EXPECT_EQ(codes_of(half, 16, -2), CodeSet{0xc000});
  EXPECT_EQ(codes_of(half, 16, -1.0004), (CodeSet{0xbc00, 0xbc01}));
  EXPECT_EQ(codes_of(half, 16, -0x1p-24), (CodeSet{0, 0x8000, 0x8001}));
}

TEST(Codes, rgb9e5_carries_into_its_exponent) {
  const auto ideal = [](double red, double green) {
    Choices choices;
    const auto codes = encode_rgb9e5({Real(red), Real(green)}, choices);
    return std::array{codes[0].ideal, codes[1].ideal, codes[3].ideal};
  };
  EXPECT_EQ(ideal(1, 0.5), (std::array{256U, 128U, 16U}));
  EXPECT_EQ(ideal(0.9985, 0.5), (std::array{511U, 256U, 15U}));
  EXPECT_EQ(ideal(0.9995, 0.5), (std::array{256U, 128U, 16U}));
  EXPECT_EQ(ideal(1e9, -1), (std::array{511U, 0U, 31U}));
}

TEST(Codes, a_code_decodes_to_a_value_that_encodes_to_it) {
  const Field fields[]{{.range = {-3, 5}},
                       {.is_signed = true, .range = {-2, 2}},
                       {.range = {0, 8}, .curve = Curve{CurveKind::gamma, 2.2}},
                       {.curve = Curve{CurveKind::log, 255}}};
  Random random(1);
  for (int i = 0; i < 400; ++i) {
    const Field& field = fields[i % 4];
    const uint32_t code = (random.next() % 1023 + 513) % 1024;  // Never the lowest signed one.
    const Real value =
        value_in_range(field, decode_bits(field, 10, {code, code, code}, kSingleUlp));
    EXPECT_EQ(codes_of(field, 10, value.value), CodeSet{code}) << i;
    EXPECT_LT(value.high - value.low, 1e-4) << i;
  }
}

}  // namespace
}  // namespace tileproof::reference
