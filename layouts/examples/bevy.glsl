// Bevy's arithmetic for its G-buffer, written for this example: it is not Bevy's code.

const uint UNLIT = 1u;

uint four_bytes(vec4 values) {
  uvec4 bytes = uvec4(clamp(values, 0.0, 1.0) * 255.0 + 0.5) << uvec4(0, 8, 16, 24);
  return bytes.r | bytes.g | bytes.b | bytes.a;
}

vec4 from_four_bytes(uint word) { return vec4(uvec4(word) >> uvec4(0, 8, 16, 24) & 255u) / 255.0; }

uint shared_exponent(vec3 colour) {
  colour = clamp(colour, 0.0, 65408.0);
  float brightest = max(max(colour.r, colour.g), colour.b);
  int exponent = max(int(floatBitsToUint(brightest) >> 23 & 255u) - 127, -16) + 16;
  float unit = exp2(float(exponent - 24));
  if (floor(brightest / unit + 0.5) == 512.0) {
    unit *= 2.0;
    exponent += 1;
  }
  uvec3 mantissas = uvec3(floor(colour / unit + 0.5)) << uvec3(0, 9, 18);
  return uint(exponent) << 27 | mantissas.r | mantissas.g | mantissas.b;
}

vec3 from_shared_exponent(uint word) {
  return vec3(uvec3(word) >> uvec3(0, 9, 18) & 511u) * exp2(float(int(word >> 27) - 24));
}

// In the fold, an exact 0 counts as negative.
uint normal_bits(vec3 normal) {
  normal = normalize(normal);
  vec3 n = normal / (abs(normal.x) + abs(normal.y) + abs(normal.z));
  vec2 folded = (1.0 - abs(n.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThan(n.xy, vec2(0.0)));
  vec2 unit = (n.z >= 0.0 ? n.xy : folded) * 0.5 + 0.5;
  uvec2 codes = uvec2(clamp(unit, 0.0, 1.0) * 4095.0 + 0.5);
  return codes.x | codes.y << 12;
}

vec3 normal_from_bits(uint word) {
  vec2 p = vec2(uvec2(word, word >> 12) & 4095u) / 4095.0 * 2.0 - 1.0;
  float z = 1.0 - abs(p.x) - abs(p.y);
  float below = clamp(-z, 0.0, 1.0);
  return normalize(vec3(p + mix(vec2(below), vec2(-below), greaterThanEqual(p, vec2(0.0))), z));
}

void pack_surface(vec3 albedo, float roughness, vec3 emissive, vec3 unlit_colour, float reflectance,
                  float metallic, float occlusion, float clearcoat, float clearcoat_roughness,
                  vec3 normal, uint flags, uint lighting_pass, out uvec4 gbuffer,
                  out uvec4 lighting_id) {
  bool is_unlit = (flags & UNLIT) != 0u;
  uint coat = uint(round(clamp(clearcoat, 0.0, 1.0) * 15.0));
  coat |= uint(round(clamp(clearcoat_roughness, 0.0, 0.5) * 30.0)) << 4;
  gbuffer.r = four_bytes(vec4(is_unlit ? vec3(0.0) : pow(albedo, vec3(1.0 / 2.2)), roughness));
  gbuffer.g = shared_exponent(is_unlit ? unlit_colour : emissive);
  gbuffer.b = four_bytes(vec4(reflectance, metallic, occlusion, float(coat) / 255.0));
  gbuffer.a = normal_bits(normal) | (flags & 255u) << 24;
  lighting_id = uvec4(lighting_pass, 0, 0, 0);
}

void unpack_surface(uvec4 gbuffer, uvec4 lighting_id, out vec3 albedo, out float roughness,
                    out vec3 emissive, out vec3 unlit_colour, out float reflectance,
                    out float metallic, out float occlusion, out float clearcoat,
                    out float clearcoat_roughness, out vec3 normal, out uint flags,
                    out uint lighting_pass) {
  vec4 base = from_four_bytes(gbuffer.r);
  vec4 properties = from_four_bytes(gbuffer.b);
  uint coat = uint(round(properties.a * 255.0));
  albedo = pow(base.rgb, vec3(2.2));
  roughness = base.a;
  emissive = unlit_colour = from_shared_exponent(gbuffer.g);
  reflectance = properties.r;
  metallic = properties.g;
  occlusion = properties.b;
  clearcoat = float(coat & 15u) / 15.0;
  clearcoat_roughness = float(coat >> 4) / 30.0;
  normal = normal_from_bits(gbuffer.a);
  flags = gbuffer.a >> 24;
  lighting_pass = lighting_id.r;
}
