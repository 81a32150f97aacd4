// A value that was read from an image, as the code of its carrier. plan/carrier.h has the forms.

uvec4 bits_of(uvec4 texel) { return texel; }
uvec4 bits_of(vec4 texel) { return floatBitsToUint(texel); }

// By hand, because packHalf2x16 may flush a denormal.
uint half_of(uint single) {
  uint exponent = (single >> 23) & 255u;
  uint mantissa = single & 0x7fffffu;
  uint magnitude = 0u;
  if (exponent > 142u) {
    magnitude = exponent == 255u && mantissa != 0u ? 0x7e00u : 0x7c00u;
  } else if (exponent > 112u) {
    magnitude = ((exponent - 112u) << 10) | (mantissa >> 13);
  } else if (exponent > 102u) {
    magnitude = (mantissa | 0x800000u) >> (126u - exponent);
  }
  return ((single >> 16) & 0x8000u) | magnitude;
}

uint carried(uint value_bits, uint form) {
  uint kind = form & 3u;
  uint bits = form >> 2;
  if (bits == 0u) return 0u;
  if (bits == 32u) return value_bits;
  uint top = (1u << bits) - 1u;
  if (kind == 0u) return min(value_bits, top);
  if (kind == 3u) return half_of(value_bits);
  float value = clamp(uintBitsToFloat(value_bits), kind == 1u ? 0.0 : -1.0, 1.0);
  uint steps = uint(abs(value) * float(kind == 1u ? top : top >> 1) + 0.5);
  return (value < 0.0 ? 0u - steps : steps) & top;
}
