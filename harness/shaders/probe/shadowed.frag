// A sun that lights the albedo in the second slot, where a shadow map lets it.
//| inputs = "others"
//| outputs = "first"
//| variants = [{ slots = ["ff"], textures = "f", sampling = "shadow" }]
//| constants = { to_map = "vec4", receiver = "vec3" }
#include "common/draw.glsl"
#include "common/slots.glsl"

layout(binding = 3) uniform highp sampler2DShadow shadow_map;

void main() {
  vec2 at = vec2(pixel());
  float depth = at.x * draw.receiver.x + at.y * draw.receiver.y + draw.receiver.z;
  float lit = texture(shadow_map, vec3(at * draw.to_map.xy + draw.to_map.zw, depth));
  output0 = vec4(READ(1).rgb * lit, lit);
}
