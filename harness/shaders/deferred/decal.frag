// A decal for the blender. In the draw's channels, opacity replaces the packed value.
//| outputs = "decals"
//| buffer = "read"
//| constants = { opacity = "float", channels = "uint" }
#include "deferred/gbuffer.glsl"

layout(location = 0) in VARYING_PRECISION vec3 mesh_normal;
layout(location = 1) flat in uint material_index;

#define WRITE_SLOT(n, type) \
  output##n = mix(encoded.slot##n, TEXEL_##type(draw.opacity), CHANNELS_OF(draw.channels, n));

void main() {
  GBuffer encoded = pack_gbuffer(load_fields(material_index * FIELD_COUNT, REAL3(mesh_normal)));
  EACH_GBUFFER_OUTPUT(WRITE_SLOT)
}
