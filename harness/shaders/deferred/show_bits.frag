// Stands in for lighting, and shows pieces of the codes that it reads, one in each channel of its
// output. plan/transient_twin.h says what a pick holds.
//| inputs = "gbuffer"
//| outputs = "lighting"
//| variants = [{}, { reads_depth = true }]
//| constants = { picks = "uvec4", mask = "uint", scale = "float" }
//| knows_packing = false
#include "common/carrier.glsl"
#include "common/slots.glsl"
#include "common/draw.glsl"

#define READ_SLOT(n, type) uvec4 slot##n = bits_of(READ(n));
#define PICK_SLOT(n, type) texel = mix(texel, slot##n, bvec4(pick >> 24 == n));

void main() {
  const uvec4 kChannels = uvec4(0u, 1u, 2u, 3u);
  EACH_INPUT(READ_SLOT)
#ifdef DEPTH_INDEX
  uvec4 depth = bits_of(vec4(READ_DEPTH()));
#endif
  uvec4 pieces = uvec4(0u);
  for (uint c = 0u; c < 4u; ++c) {
    uint pick = draw.picks[c];
    uvec4 texel = uvec4(0u);
    EACH_INPUT(PICK_SLOT)
#ifdef DEPTH_INDEX
    texel = mix(texel, depth, bvec4(pick >> 24 == DEPTH_INDEX));
#endif
    uvec4 own = mix(uvec4(0u), texel, equal(uvec4((pick >> 16) & 3u), kChannels));
    uint code = carried(own.r | own.g | own.b | own.a, pick & 255u);
    pieces = mix(pieces, uvec4(code >> ((pick >> 8) & 31u)), equal(uvec4(c), kChannels));
  }
  LIGHT = vec4(pieces & draw.mask) * draw.scale;
}
