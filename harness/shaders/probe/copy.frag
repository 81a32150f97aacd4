// Shows exactly what a read returned, in a 32-bit float target.
#include "common/slots.glsl"

void main() {
#ifdef DEPTH_INDEX
  output0 = vec4(READ_DEPTH());
#else
  output0 = READ(1);
#endif
}
