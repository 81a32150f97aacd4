// Writes a pattern that differs with the pixel, the triangle and the attachment.
//| outputs = "all"
//| variants = [
//|   { slots = 8 },
//|   { slots = [""] },
//|   { slots = 4, effect = "discard" },
//|   { slots = 4, effect = "early_discard" },
//|   { slots = 4, effect = "depth_output" },
//|   { slots = ["ff"], effect = "centroid" },
//| ]
//| [constants]
//| seed = "uint"
//| narrow_channels = "uint"
//| integer_step = "uint"
//| between_levels = "uint"
//| period = "vec2"
#include "probe/levels.glsl"

#ifdef EFFECT_EARLY_DISCARD
layout(early_fragment_tests) in;
#endif
#ifdef EFFECT_CENTROID
centroid
#endif
layout(location = 0) in vec3 mesh_normal;
layout(location = 1) flat in uint material_index;

vec4 any_values(uint bits) {
  uint more = scramble(bits);
  return vec4(bits % 65536u, bits / 65536u, more % 65536u, more / 65536u) / 65536.0;
}

#define PAINT_float(n) \
  if (draw.between_levels != 0u) output##n = any_values(pattern(seed, n));
#define PAINT_uint(n)
#define PAINT(n, type) WRITE_LEVELS(n, type, pattern(seed, n)) PAINT_##type(n)

void main() {
  uint seed = draw.seed + material_index;
#if defined(EFFECT_DISCARD) || defined(EFFECT_EARLY_DISCARD)
  if (is_cut_out()) discard;
#endif
#ifdef EFFECT_CENTROID
  // Where a triangle is 6 pixels high or more, this allows a sixteenth of a pixel along each axis.
  if (any(lessThan(mesh_normal, vec3(-1.0 / 64.0)))) seed = ~seed;
#endif
#ifdef EFFECT_DEPTH_OUTPUT
  gl_FragDepth = (float(pattern(seed, 8u) % 7u) * 2.0 + 1.5) / 16.0;
#endif
  EACH_OUTPUT(PAINT)
}
