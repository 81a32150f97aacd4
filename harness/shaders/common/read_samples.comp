// Copies each sample of a multisampled image to a buffer, which no transfer command can do.
layout(local_size_x = 8, local_size_y = 8) in;

#ifdef INTEGER
layout(binding = 1) uniform highp usampler2DMS source;
#define BITS(texel) texel
#else
layout(binding = 1) uniform highp sampler2DMS source;
#define BITS(texel) floatBitsToUint(texel)
#endif
layout(std430, binding = 0) writeonly buffer Samples { uvec4 samples[]; };

void main() {
  ivec2 size = textureSize(source);
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(at, size))) return;
  int index = int(gl_WorkGroupID.z);
  samples[(at.y * size.x + at.x) * int(gl_NumWorkGroups.z) + index] =
      BITS(texelFetch(source, at, index));
}
