// The main light, added to the lighting target by the blender.
//| inputs = "others"
//| outputs = "first"
//| variants = [{}, { reads_depth = true }]
//| always_computes = true
//| [constants]
//| to_light = "vec3"
//| intensity = "float"
//| view = "vec3"
//| spread = "float"
//| centre = "vec2"
//| depth_to_distance = "vec2"
#include "deferred/gbuffer.glsl"
#include "deferred/lighting.glsl"

void main() {
  Material m = material_of(unpack_gbuffer(read_gbuffer()));
  vec2 offset = (vec2(pixel()) + 0.5 - draw.centre) * draw.spread;
  vec3 to_eye = draw.view + vec3(-offset.x, offset.y, 0.0);
  float intensity = draw.intensity;
#ifdef DEPTH_INDEX
  // The light fades with the distance from the eye of the position rebuilt from depth.
  vec3 position = to_eye * (draw.depth_to_distance.x / (draw.depth_to_distance.y - READ_DEPTH()));
  intensity *= 32.0 / dot(position, position);
#endif
  real3 colour = reflected(m, REAL3(draw.to_light), REAL3(normalize(to_eye))) * m.shadow;
  output0 = vec4(vec3(colour) * intensity, 0.0);
}
