// Marks the neighbours of another class, which it fetches one by one or gathers.
//| outputs = "all"
//| variants = [{ slots = ["f"], textures = "f" }]
//| constants = { target_size = "vec2", gathers = "uint" }

#include "common/draw.glsl"

layout(binding = 1) uniform highp sampler2D source;
layout(location = 0) out highp vec4 result;

// The top three bits of alpha, where the compact layout keeps its class.
uint class_at(ivec2 at) {
  ivec2 inside = clamp(at, ivec2(0), textureSize(source, 0) - 1);
  return uint(floor(texelFetch(source, inside, 0).a * 255.0 + 0.5)) >> 5;
}

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  uvec4 around;
  if (draw.gathers != 0u) {
    // At the corner that this pixel shares with those to its right and below it.
    vec4 alphas = textureGather(source, (gl_FragCoord.xy + 0.5) / draw.target_size, 3);
    around = uvec4(floor(alphas * 255.0 + 0.5)) >> 5;
  } else {
    around = uvec4(class_at(at + ivec2(-1, 0)), class_at(at + ivec2(1, 0)),
                   class_at(at + ivec2(0, -1)), class_at(at + ivec2(0, 1)));
  }
  result = vec4(notEqual(around, uvec4(class_at(at))));
}
