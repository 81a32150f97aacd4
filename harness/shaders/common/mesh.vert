// The vertex shader of every draw. `invariant` gives one position in all pipelines, `points` takes
// a size from the normal, and `stereo` moves the mesh and its materials on with the view index.
//| variants = [
//|   {},
//|   { precision = "mediump" },
//|   { style = "invariant" },
//|   { style = "stereo" },
//|   { style = "points" },
//| ]
//| always_computes = true
#ifdef STYLE_STEREO
#extension GL_EXT_multiview : require
#endif
#include "common/precision.glsl"
#include "common/draw.glsl"

#ifndef INSTANCED
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in uint material;
#endif

layout(location = 0) out VARYING_PRECISION vec3 mesh_normal;
layout(location = 1) flat out uint material_index;
#ifdef STYLE_INVARIANT
invariant gl_Position;
#endif

void main() {
  gl_Position = draw.transform * vec4(position, 1.0);
#ifdef HALF_POSITION
  // Bit masking, because a compiler may fold a round trip through a 16-bit float away.
  gl_Position.xy = uintBitsToFloat(floatBitsToUint(gl_Position.xy) & 0xffffe000u);
#endif
  mesh_normal = normal;
  material_index = material;
#ifdef STYLE_STEREO
  gl_Position.x += 0.125 * float(gl_ViewIndex) * gl_Position.w;
  material_index += uint(gl_ViewIndex);
#endif
#ifdef STYLE_POINTS
  gl_PointSize = normal.x;
#endif
}
