// A decal that reads the G-buffer and mixes by hand.
//| inputs = "gbuffer"
//| outputs = "decals"
//| buffer = "read"
//| constants = { opacity = "float", channels = "uint" }
#include "deferred/gbuffer.glsl"

layout(location = 0) in VARYING_PRECISION vec3 mesh_normal;
layout(location = 1) flat in uint material_index;

void main() {
  GBuffer stored = read_gbuffer();
  Fields decal = load_fields(material_index * FIELD_COUNT, REAL3(mesh_normal));
  GBuffer changed =
      pack_gbuffer(mix_decal_fields(unpack_gbuffer(stored), decal, REAL(draw.opacity)));
  EACH_GBUFFER_OUTPUT(REWRITE_SLOT)
}
