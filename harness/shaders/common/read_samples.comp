// Copies each sample of an image to a buffer. No transfer command can, where it has several.
//| buffer = "written"
//| variants = [
//|   { textures = "f" },
//|   { textures = "u" },
//|   { textures = "f", multisampled = true },
//|   { textures = "u", multisampled = true },
//| ]
#include "common/source.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

uvec4 bits_of(uvec4 texel) { return texel; }
uvec4 bits_of(vec4 texel) { return floatBitsToUint(texel); }

layout(std430, binding = 0) writeonly buffer Samples { uvec4 samples[]; };

void main() {
  ivec2 size = SIZE;
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(at, size))) return;
  int index = int(gl_WorkGroupID.z);
  samples[(at.y * size.x + at.x) * int(gl_NumWorkGroups.z) + index] =
      bits_of(texelFetch(source, at, index));
}
