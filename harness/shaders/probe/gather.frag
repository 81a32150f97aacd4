// Stands in for lighting: one output that depends on every channel of every input.
//| inputs = "others"
//| outputs = "first"
//| variants = [{ slots = 8 }, { slots = 4, reads_depth = true }]
//| constants = { seed = "uint", narrow_channels = "uint", integer_step = "uint", period = "vec2" }
#include "probe/levels.glsl"

#define GATHER(n, type) sum = scramble(sum + read_levels(READ(n)));
#define WRITE_SUM(n, type) WRITE_LEVELS(n, type, sum)

void main() {
  uint sum = pattern(draw.seed, 0u);
  EACH_INPUT(GATHER)
#ifdef DEPTH_INDEX
  sum = scramble(sum + min(uint(READ_DEPTH() * 16.0), 15u));
#endif
  EACH_OUTPUT(WRITE_SUM)
}
