// Fills the G-buffer. The lighting target gets the light that the layout has there, or black.
//| outputs = "all"
//| buffer = "read"
//| variants = [{}, { effect = "discard" }, { effect = "depth_output" }]
#include "deferred/gbuffer.glsl"

layout(location = 0) in VARYING_PRECISION vec3 mesh_normal;
layout(location = 1) flat in uint material_index;

#define WRITE_SLOT(n, type) output##n = encoded.slot##n;

void main() {
#ifdef EFFECT_DISCARD
  if (is_cut_out()) discard;
#endif
#ifdef EFFECT_DEPTH_OUTPUT
  gl_FragDepth = gl_FragCoord.z * 0.5;
#endif
  GBuffer encoded = pack_gbuffer(load_fields(material_index * FIELD_COUNT, REAL3(mesh_normal)));
  LIGHT = vec4(LIGHT_FROM_GEOMETRY(encoded), 1.0);
  EACH_GBUFFER_OUTPUT(WRITE_SLOT)
}
