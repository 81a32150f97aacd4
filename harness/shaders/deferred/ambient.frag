// Sky light scaled by occlusion, and what a surface emits. The bits that held occlusion then take
// the main light's shadow.
//| inputs = "gbuffer"
//| outputs = "lighting_and_shadow"
//| constants = { intensity = "float", shadow = "uint", channels = "uint" }
//| always_computes = true
#include "deferred/gbuffer.glsl"

const uint kBars = 1u;
const uint kSweep = 2u;
const uint kWideSweep = 4u;

// Soft diagonal bars stand in for a shadow map, and reach all 32 levels.
real shadow_here() {
  if ((draw.shadow & kWideSweep) != 0u) {
    return REAL(float((pixel().x + 97 * pixel().y) % 509 - 128) / 256.0);
  }
  if ((draw.shadow & kSweep) != 0u) {
    return REAL(float((pixel().x + 97 * pixel().y) % 509) / 508.0);
  }
  if ((draw.shadow & kBars) == 0u) return REAL(1.0);
  int distance_from_bar = abs((2 * pixel().x + pixel().y) % 256 - 64);
  return REAL(float(clamp(distance_from_bar - 6, 0, 31)) / 31.0);
}

void main() {
  GBuffer stored = read_gbuffer();
  Fields fields = unpack_gbuffer(stored);
  Material m = material_of(fields);
  real upward = m.normal.y * REAL(0.5) + REAL(0.5);
  real3 sky = REAL3(0.25, 0.1875, 0.125) + REAL3(0.25, 0.4375, 0.75) * upward;
  real3 colour = m.albedo * sky * (m.occlusion * REAL(draw.intensity));
#ifdef HAS_EMISSIVE
  colour += m.emissive * REAL(draw.intensity);
#endif
  LIGHT = vec4(colour, 1.0);
  GBuffer changed = pack_after_ambient(fields, shadow_here());
  EACH_GBUFFER_OUTPUT(REWRITE_SLOT)
}
