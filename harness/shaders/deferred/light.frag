// The main light, added to the lighting target by the blender.
//| inputs = "gbuffer"
//| outputs = "lighting"
//| variants = [{}, { reads_depth = true }, { textures = "f", only_for = "class_in_depth" }]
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

#ifdef MULTISAMPLED
#define DEPTH_SAMPLER sampler2DMS
#define SAMPLE gl_SampleID
#else
#define DEPTH_SAMPLER sampler2D
#define SAMPLE 0
#endif

#if defined(DEPTH_INDEX)
#define DEPTH READ_DEPTH()
#elif defined(FIRST_TEXTURE)
layout(binding = 1 + FIRST_TEXTURE) uniform highp DEPTH_SAMPLER depth;
#define DEPTH texelFetch(depth, pixel(), SAMPLE).r
#elif defined(HAS_DEPTH)
#define DEPTH m.depth
#endif

void main() {
  Material m = material_of(unpack_gbuffer(read_gbuffer()));
  vec2 offset = (vec2(pixel()) + 0.5 - draw.centre) * draw.spread;
  vec3 to_eye = draw.view + vec3(-offset.x, offset.y, 0.0);
  float intensity = draw.intensity;
#ifdef DEPTH
  // The light fades with the distance from the eye of the position rebuilt from depth.
  vec3 position = to_eye * (draw.depth_to_distance.x / (draw.depth_to_distance.y - DEPTH));
  intensity *= 32.0 / dot(position, position);
#endif
  real3 colour = reflected(m, REAL3(draw.to_light), REAL3(normalize(to_eye))) * m.shadow;
  LIGHT = vec4(vec3(colour) * intensity, 0.0);
}
