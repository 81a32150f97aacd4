// Does a blit's work through a storage image. The blit says what that means.
//| variants = [
//|   { textures = "f", style = "rgba8" },
//|   { textures = "f", style = "rgba16f" },
//| ]
#include "common/source.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

#ifdef STYLE_RGBA8
layout(binding = 2, rgba8) writeonly uniform highp image2D target;
#else
layout(binding = 2, rgba16f) writeonly uniform highp image2D target;
#endif

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  ivec2 size = imageSize(target);
  if (all(lessThan(at, size))) imageStore(target, at, texelFetch(source, at * SIZE / size, 0));
}
