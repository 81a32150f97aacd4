// Shows exactly what a read returned, in a 32-bit float target.
//| inputs = "others"
//| outputs = "first"
//| variants = [{ slots = ["ff"] }, { slots = ["f"], reads_depth = true }]
#include "common/slots.glsl"

void main() {
#ifdef DEPTH_INDEX
  output0 = vec4(READ_DEPTH());
#else
  output0 = READ(1);
#endif
}
