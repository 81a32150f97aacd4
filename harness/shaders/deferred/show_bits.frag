// Stands in for lighting, and shows pieces of the codes that it reads, one in each channel of its
// output. plan/transient_twin.h says what a pick holds.
//| inputs = "others"
//| outputs = "first"
//| variants = [{}, { reads_depth = true }]
//| constants = { picks = "uvec4", mask = "uint", scale = "float" }
#include "common/carrier.glsl"
#include "common/slots.glsl"
#include "common/draw.glsl"

#define PICK_SLOT(n, type) \
  if (slot == n) texel = bits_of(READ(n));

uint piece(uint pick) {
  uint slot = pick >> 24;
  uvec4 texel = uvec4(0u);
  EACH_INPUT(PICK_SLOT)
  uvec4 own = mix(uvec4(0u), texel, equal(uvec4((pick >> 16) & 3u), uvec4(0u, 1u, 2u, 3u)));
  return (carried(own.r | own.g | own.b | own.a, pick & 255u) >> ((pick >> 8) & 31u)) & draw.mask;
}

void main() {
  uvec4 picks = draw.picks;
  output0 = vec4(piece(picks.r), piece(picks.g), piece(picks.b), piece(picks.a)) * draw.scale;
}
