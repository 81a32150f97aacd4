// Splits four packed bytes into class and mask and joins them the other way round, in one of the
// three ways that engines write it.
#include "common/slots.glsl"

uint swap_fields(float stored) {
  uint byte_value = uint(floor(stored * 255.0 + 0.5));
  return (byte_value >> 5) | ((byte_value & 31u) << 3);
}

void main() {
  vec4 stored = READ(1);
  // The final XOR keeps a wrong byte order in both built-ins from cancelling out.
#if defined(SCALAR)
  output0 = uvec4(swap_fields(stored.r), swap_fields(stored.g) ^ 1u, swap_fields(stored.b) ^ 2u,
                  swap_fields(stored.a) ^ 3u);
#elif defined(VECTOR)
  uvec4 bytes = uvec4(floor(stored * 255.0 + 0.5));
  output0 = ((bytes >> 5) | ((bytes & uvec4(31u)) << 3)) ^ uvec4(0u, 1u, 2u, 3u);
#else
  uint word = packUnorm4x8(stored);
  word = (((word >> 5) & 0x07070707u) | ((word & 0x1f1f1f1fu) << 3)) ^ 0x03020100u;
  output0 = uvec4(floor(unpackUnorm4x8(word) * 255.0 + 0.5));
#endif
}
