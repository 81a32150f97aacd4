// Probes write one of eight levels to each channel. Legal rounding cannot turn one level into
// another, so any chain of reads and writes has exactly one right answer.
#define PERIOD draw.period
#include "common/draw.glsl"
#include "common/slots.glsl"

uint scramble(uint x) {
  x = (x ^ (x >> 16)) * 0x45d9f3bu;
  x = (x ^ (x >> 16)) * 0x45d9f3bu;
  return x ^ (x >> 16);
}

uvec2 here = uvec2(pixel());

uint pattern(uint seed, uint slot) {
  return scramble(here.x + here.y * 4099u + (seed * 16u + slot) * 0x9e3779b1u);
}

// Channels that are too narrow for eight levels take the two end points.
uvec4 levels_of(uint bits, bvec4 narrow) {
  uvec4 levels = uvec4(bits % 8u, bits / 8u % 8u, bits / 64u % 8u, bits / 512u % 8u);
  return mix(levels, levels % 2u * 7u, narrow);
}

// Division need not give exactly 1.
#define FROM_LEVELS_float(levels) mix(vec4(levels) / 7.0, vec4(1.0), equal(levels, uvec4(7u)))
#define FROM_LEVELS_uint(levels) (levels * draw.integer_step)
#define WRITE_LEVELS(n, type, bits) \
  output##n = FROM_LEVELS_##type(levels_of(bits, CHANNELS_OF(draw.narrow_channels, n)));

uint join(uvec4 levels) { return levels.r + levels.g * 8u + levels.b * 64u + levels.a * 512u; }
uint read_levels(vec4 texel) { return join(uvec4(texel * 7.0 + 0.5)); }
uint read_levels(uvec4 texel) { return join(texel / draw.integer_step); }
