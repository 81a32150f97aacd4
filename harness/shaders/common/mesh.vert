// The vertex shader of every draw.
//| variants = [{}, { precision = "mediump" }]
//| always_computes = true
#include "common/precision.glsl"
#include "common/draw.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in uint material;

layout(location = 0) out VARYING_PRECISION vec3 mesh_normal;
layout(location = 1) flat out uint material_index;

void main() {
  gl_Position = draw.transform * vec4(position, 1.0);
#ifdef HALF_POSITION
  // Bit masking, because a compiler may fold a round trip through a 16-bit float away.
  gl_Position.xy = uintBitsToFloat(floatBitsToUint(gl_Position.xy) & 0xffffe000u);
#endif
  mesh_normal = normal;
  material_index = material;
}
