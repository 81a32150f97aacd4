// Splits four packed bytes into class and mask and joins them the other way round, in one of the
// ways that engines write it.
//| inputs = "others"
//| outputs = "first"
//| variants = [
//|   { slots = ["uf"], style = "scalar" },
//|   { slots = ["uf"], style = "vector" },
//|   { slots = ["uf"], style = "builtin" },
//|   { slots = ["uf"], style = "bitfield" },
//|   { slots = ["uf"], style = "float" },
//| ]
#include "common/slots.glsl"

uint swap_fields(float stored) {
  uint byte_value = uint(floor(stored * 255.0 + 0.5));
  return (byte_value >> 5) | ((byte_value & 31u) << 3);
}

void main() {
  vec4 stored = READ(1);
  // The final XOR keeps a wrong byte order in both built-ins from cancelling out.
#if defined(STYLE_SCALAR)
  output0 = uvec4(swap_fields(stored.r), swap_fields(stored.g) ^ 1u, swap_fields(stored.b) ^ 2u,
                  swap_fields(stored.a) ^ 3u);
#elif defined(STYLE_VECTOR)
  uvec4 bytes = uvec4(floor(stored * 255.0 + 0.5));
  output0 = ((bytes >> 5) | ((bytes & uvec4(31u)) << 3)) ^ uvec4(0u, 1u, 2u, 3u);
#elif defined(STYLE_BITFIELD)
  ivec4 bytes = ivec4(floor(stored * 255.0 + 0.5));
  // A signed field repeats its top bit, so classes 4 to 7 come out 8 too low.
  ivec4 classes = bitfieldExtract(bytes, 5, 3) + (bytes >> 7) * 8;
  output0 = bitfieldInsert(uvec4(classes), uvec4(bytes), 3, 5) ^ uvec4(0u, 1u, 2u, 3u);
#elif defined(STYLE_FLOAT)
  // The half keeps each quotient clear of a whole number. mod takes the divisor's sign.
  vec4 bytes = floor(stored * 255.0 + 0.5) + 0.5;
  vec4 masks = vec4(mod(bytes.r, 32.0), mod(bytes.g - 256.0, 32.0),
                    fract((bytes.ba - vec2(0.0, 256.0)) / 32.0) * 32.0);
  output0 = uvec4(trunc(bytes / 32.0) + (ceil(masks) - 1.0) * 8.0) ^ uvec4(0u, 1u, 2u, 3u);
#else
  uint word = packUnorm4x8(stored);
  word = (((word >> 5) & 0x07070707u) | ((word & 0x1f1f1f1fu) << 3)) ^ 0x03020100u;
  output0 = uvec4(floor(unpackUnorm4x8(word) * 255.0 + 0.5));
#endif
}
