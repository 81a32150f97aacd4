#version 450
// The painter's shaders, chosen by a macro.
layout(push_constant) uniform Quad {
  vec4 corners;  // In clip space: left, top, right, bottom.
  vec4 colour;
  float depth;
};

#ifdef SHADER_quad
void main() {
  const vec2 along = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
  gl_Position = vec4(mix(corners.xy, corners.zw, along), depth, 1);
}
#else
layout(location = 0) out vec4 picture;
layout(location = 1) out vec4 gbuffer;
#ifdef SHADER_fetch
layout(input_attachment_index = 1, binding = 0) uniform subpassInput earlier;
#endif

void main() {
  picture = gbuffer = colour;
#if defined(SHADER_holes)
  if (int(gl_FragCoord.x) % 2 == 1) discard;
#elif defined(SHADER_position)
  picture.r = floor(gl_FragCoord.x / 16) / 255;
#elif defined(SHADER_fetch)
  picture = subpassLoad(earlier);
#endif
}
#endif
