// Cocos's arithmetic for its G-buffer, written for this example: it is not Cocos's code.

#ifdef TILEPROOF_MEDIUMP
precision mediump float;
#endif

vec2 folded(vec2 p) { return (1.0 - abs(p.yx)) * (step(0.0, p) * 2.0 - 1.0); }

void pack_surface(vec3 albedo, float alpha, vec3 normal, float roughness, float metallic,
                  vec3 emissive, float occlusion, out vec4 albedo_map, out vec4 normal_map,
                  out vec4 emissive_map) {
  vec2 p = normal.xy * (1.0 / dot(abs(normal), vec3(1.0)));
  albedo_map = vec4(albedo, alpha);
  normal_map = vec4(normal.z <= 0.0 ? folded(p) : p, roughness, metallic);
  emissive_map = vec4(emissive, occlusion);
}

void unpack_surface(vec4 albedo_map, vec4 normal_map, vec4 emissive_map, out vec3 albedo,
                    out float alpha, out vec3 normal, out float roughness, out float metallic,
                    out vec3 emissive, out float occlusion) {
  vec2 p = normal_map.xy;
  float z = 1.0 - abs(p.x) - abs(p.y);
  albedo = albedo_map.rgb;
  alpha = albedo_map.a;
  normal = normalize(vec3(z < 0.0 ? folded(p) : p, z));
  roughness = normal_map.z;
  metallic = normal_map.w;
  emissive = emissive_map.rgb;
  occlusion = emissive_map.a;
}
