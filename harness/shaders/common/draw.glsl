// The push constants. The build defines CONSTANTS from those that the program's header lists.

layout(push_constant) uniform Draw {
  highp mat4 transform;
  CONSTANTS
} draw;

// From a constant with four bits for each slot.
#define CHANNELS_OF(bits, n) notEqual(uvec4(bits >> (4 * n)) & uvec4(1, 2, 4, 8), uvec4(0))
