// A surface with a material's texture, whose coordinates are the mesh's normals.
//| outputs = "all"
//| variants = [
//|   { slots = ["f", "ff"], textures = "f" },
//|   { slots = ["", "f", "ff"], textures = "f", effect = "alpha_test" },
//|   { slots = ["f", "ff"], textures = "f", sampling = "array" },
//|   { slots = ["f", "ff"], textures = "f", sampling = "cube" },
//| ]
//| constants = { lod = "float", lod_is_explicit = "uint" }
#include "common/draw.glsl"
#include "common/slots.glsl"

layout(location = 0) in vec3 mesh_normal;

#if defined(SAMPLING_ARRAY)
layout(binding = 1) uniform highp sampler2DArray source;
#define PLACE mesh_normal
#elif defined(SAMPLING_CUBE)
layout(binding = 1) uniform highp samplerCube source;
#define PLACE mesh_normal
#else
layout(binding = 1) uniform highp sampler2D source;
#define PLACE mesh_normal.xy
#endif

#define WRITE_TEXEL(n, type) output##n = texel;

void main() {
  vec4 texel = draw.lod_is_explicit != 0u ? textureLod(source, PLACE, draw.lod)
                                          : texture(source, PLACE, draw.lod);
#ifdef EFFECT_ALPHA_TEST
  if (texel.a < 0.5) discard;
#endif
  EACH_OUTPUT(WRITE_TEXEL)
}
