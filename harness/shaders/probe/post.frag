// A pass after the G-buffer's, which reads a stored attachment through a sampler.
#include "common/draw.glsl"

layout(binding = 1) uniform highp sampler2D source;
layout(location = 0) out highp vec4 result;

// The top three bits of alpha, where the compact layout keeps its class.
uint class_at(ivec2 at) {
  ivec2 inside = clamp(at, ivec2(0), textureSize(source, 0) - 1);
  return uint(floor(texelFetch(source, inside, 0).a * 255.0 + 0.5)) >> 5;
}

void main() {
#ifdef OUTLINE
  ivec2 at = ivec2(gl_FragCoord.xy);
  uvec4 around = uvec4(class_at(at + ivec2(-1, 0)), class_at(at + ivec2(1, 0)),
                       class_at(at + ivec2(0, -1)), class_at(at + ivec2(0, 1)));
  result = vec4(notEqual(around, uvec4(class_at(at))));
#elif defined(GATHER)
  // At the corner that this pixel shares with those to its right and below it.
  vec4 alphas = textureGather(source, (gl_FragCoord.xy + 0.5) / (draw.centre * 2.0), 3);
  uvec4 around = uvec4(floor(alphas * 255.0 + 0.5)) >> 5;
  result = vec4(notEqual(around, uvec4(class_at(ivec2(gl_FragCoord.xy)))));
#else
  result = textureLod(source, gl_FragCoord.xy / (draw.centre * 2.0), 0.0);
#endif
}
