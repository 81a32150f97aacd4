// The functions for custom.toml.

vec4 to_rgbm(vec3 colour) {
  float multiplier = max(ceil(max(max(colour.r, colour.g), colour.b) / 8.0 * 255.0), 1.0) / 255.0;
  return vec4(colour / (8.0 * multiplier), multiplier);
}

void pack_surface(vec3 albedo, float occlusion, vec3 normal, float smoothness, vec3 glow,
                  out vec4 colour, out vec4 surface, out vec4 glow_map) {
  vec2 p = normal.xy / (abs(normal.x) + abs(normal.y) + abs(normal.z));
  if (normal.z < 0.0) p = (1.0 - abs(p.yx)) * (step(0.0, p) * 2.0 - 1.0);
  colour = vec4(albedo, occlusion);
  surface = vec4(floor(p * 511.0 + 512.5) / 1023.0, smoothness, 0.0);
  glow_map = to_rgbm(glow);
}

void unpack_surface(vec4 colour, vec4 surface, vec4 glow_map, out vec3 albedo, out float occlusion,
                    out vec3 normal, out float smoothness, out vec3 glow) {
  vec2 p = (surface.xy * 1023.0 - 512.0) / 511.0;
  float z = 1.0 - abs(p.x) - abs(p.y);
  if (z < 0.0) p = (1.0 - abs(p.yx)) * (step(0.0, p) * 2.0 - 1.0);
  albedo = colour.rgb;
  occlusion = colour.a;
  normal = normalize(vec3(p, z));
  smoothness = surface.b;
  glow = glow_map.rgb * (8.0 * glow_map.a);
}
