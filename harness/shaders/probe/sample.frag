// A pass after the G-buffer's, which reads a stored attachment through a sampler.
//| outputs = "all"
//| variants = [{ slots = ["f"], textures = "f" }]
//| constants = { target_size = "vec2" }

#include "common/draw.glsl"

layout(binding = 1) uniform highp sampler2D source;
layout(location = 0) out highp vec4 result;

void main() { result = textureLod(source, gl_FragCoord.xy / draw.target_size, 0.0); }
