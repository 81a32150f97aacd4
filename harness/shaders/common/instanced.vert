// Takes the place of mesh.vert where each triangle is an instance. It is in no plan, so it has no
// meaning. The buffers hold the corner and the material with the built-in indices added to them.
//| variants = [{}, { precision = "mediump" }, { style = "invariant" }, { style = "stereo" }]
//| always_computes = true
#ifdef STYLE_STEREO
#extension GL_EXT_multiview : require
#endif

layout(location = 0) in uint corner_and_index;
layout(location = 1) in mat3 positions;
layout(location = 4) in mat3 normals;
layout(location = 7) in uint material_and_index;

vec3 own(mat3 corners) {
  uint corner = corner_and_index - uint(gl_VertexIndex);
  return corner == 0u ? corners[0] : corner == 1u ? corners[1] : corners[2];
}

#define INSTANCED
#define position own(positions)
#define normal own(normals)
#define material (material_and_index - uint(gl_InstanceIndex))
#include "common/mesh.vert"
