// Rewrites each attachment from its own value, so the result depends on the order of all writes.
//| inputs = "all"
//| outputs = "all"
//| variants = [{ slots = 4 }]
//| constants = { seed = "uint", narrow_channels = "uint", integer_step = "uint", period = "vec2" }
#include "probe/levels.glsl"

layout(location = 0) in vec3 mesh_normal;
layout(location = 1) flat in uint material_index;

#define FOLD(n, type) WRITE_LEVELS(n, type, scramble(pattern(seed, n) + read_levels(READ(n))))

void main() {
  uint seed = draw.seed + material_index;
  EACH_OUTPUT(FOLD)
}
