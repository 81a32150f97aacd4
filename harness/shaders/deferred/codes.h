#pragma once

#include "reference/choices.h"
#include "reference/real.h"

// Between a field's numbers and what is stored of them: ranges, curves, rounding and floats.
namespace tileproof::reference {

// The codes that a shader may make of one component. They rise as unsigned numbers.
struct CodeRange {
  uint32_t ideal = 0;
  uint32_t low = 0;
  uint32_t high = 0;
};

// A value's place in its field's range, from 0 to 1 and after any curve; and back.
Real share_of_range(const Field& field, const Real& value);
Real value_in_range(const Field& field, const Real& share);

// Packed bits from a share, or from a float's own value; and back.
CodeRange encode_bits(const Field& field, int bits, const Real& number, Choices& choices);
Real decode_bits(const Field& field, int bits, CodeRange codes, double ulp);

// Three mantissas and their exponent.
std::array<CodeRange, 4> encode_rgb9e5(const Real4& colour, Choices& choices);
Real4 decode_rgb9e5(const std::array<CodeRange, 4>& codes);

constexpr int32_t sign_extended(uint32_t code, int bits) {
  return static_cast<int32_t>(code << (32 - bits)) >> (32 - bits);
}

}  // namespace tileproof::reference
