// Copies each sample of an image to a buffer. No transfer command can, where it has several.
//| buffer = "written"
//| variants = [
//|   { textures = "f" },
//|   { textures = "u" },
//|   { textures = "f", multisampled = true },
//|   { textures = "u", multisampled = true },
//| ]
layout(local_size_x = 8, local_size_y = 8) in;

#ifdef MULTISAMPLED
#define SOURCE_float sampler2DMS
#define SOURCE_uint usampler2DMS
#define SIZE textureSize(source)
#else
#define SOURCE_float sampler2D
#define SOURCE_uint usampler2D
#define SIZE textureSize(source, 0)
#endif
#define DECLARE_SOURCE(n, type) layout(binding = 1 + n) uniform highp SOURCE_##type source;
EACH_TEXTURE(DECLARE_SOURCE)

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
