// An engine's G-buffer code for the compact layout. Parameters follow the layout's order.

float pack_byte(uint material_class, float mask) {
  float level = floor(clamp(mask, 0.0, 1.0) * 31.0 + 0.5);
  return (float(material_class) * 32.0 + level) / 255.0;
}

vec2 fold(vec2 p) {
  return (1.0 - abs(p.yx)) * vec2(p.x >= 0.0 ? 1.0 : -1.0, p.y >= 0.0 ? 1.0 : -1.0);
}

vec2 encode_octahedral(vec3 n) {
  vec2 p = n.xy / (abs(n.x) + abs(n.y) + abs(n.z));
  return (n.z < 0.0 ? fold(p) : p) * 0.5 + 0.5;
}

vec3 decode_octahedral(vec2 stored) {
  vec2 p = stored * 2.0 - 1.0;
  float z = 1.0 - abs(p.x) - abs(p.y);
  return normalize(vec3(z < 0.0 ? fold(p) : p, z));
}

void pack_surface(vec3 albedo, uint material_class, float occlusion, vec3 normal, float smoothness,
                  float by_class, out vec4 gbuffer0, out vec4 gbuffer1) {
  gbuffer0 = vec4(albedo, pack_byte(material_class, occlusion));
  gbuffer1 = vec4(encode_octahedral(normal), smoothness, by_class);
}

// After ambient, the shadow takes the place of occlusion.
void pack_shadowed(vec3 albedo, uint material_class, float shadow, vec3 normal, float smoothness,
                   float by_class, out vec4 gbuffer0, out vec4 gbuffer1) {
  pack_surface(albedo, material_class, shadow, normal, smoothness, by_class, gbuffer0, gbuffer1);
}

void unpack_surface(vec4 gbuffer0, vec4 gbuffer1, out vec3 albedo, out uint material_class,
                    out float occlusion, out float shadow, out vec3 normal, out float smoothness,
                    out float by_class) {
  uint packed_byte = uint(gbuffer0.a * 255.0 + 0.5);
  albedo = gbuffer0.rgb;
  material_class = packed_byte >> 5;
  occlusion = float(packed_byte & 31u) / 31.0;
  shadow = occlusion;
  normal = decode_octahedral(gbuffer1.rg);
  smoothness = gbuffer1.b;
  by_class = gbuffer1.a;
}
