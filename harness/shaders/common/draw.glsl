// The push constants of every draw; harness/model/draw.h is the other side.
layout(push_constant) uniform Draw {
  highp mat4 transform;
  highp vec3 light;
  highp float amount;  // A light's intensity or a decal's opacity.
  highp vec3 view;
  highp float spread;
  highp vec2 centre;
  highp vec2 depth_to_distance;
  highp uint seed;
  highp uint channels;  // Four bits for each slot; the program says what they select.
  highp uint flags;
  highp uint integer_step;
} draw;

#define CHANNELS_OF(n) notEqual(uvec4(draw.channels >> (4 * n)) & uvec4(1, 2, 4, 8), uvec4(0))
