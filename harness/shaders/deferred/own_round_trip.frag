// Shows what comes back of a custom field that the engine packs and unpacks, with no attachment
// between.
//| outputs = "lighting"
//| buffer = "read"
//| constants = { field = "uint", repacks = "uint" }
//| variants = [{ only_for = "own_fields" }]
#include "deferred/gbuffer.glsl"

layout(location = 0) in VARYING_PRECISION vec3 mesh_normal;
layout(location = 1) flat in uint material_index;

void main() {
  Fields given = load_fields(material_index * FIELD_COUNT, REAL3(mesh_normal));
  LIGHT = own_round_trip(given, draw.field, draw.repacks != 0u);
}
