// URP's arithmetic for its G-buffer, written for this example: it is not Unity's code.

// Unity's half is relaxed precision on phones.
#ifdef TILEPROOF_MEDIUMP
#define half min16float
#define half3 min16float3
#define half4 min16float4
#endif

static const uint kLit = 1;
static const uint kSpecularSetup = 8;

#ifdef ACCURATE_NORMALS
float2 AwayFromZero(float2 p, float amount) {
  return p + float2(p.x >= 0.0 ? amount : -amount, p.y >= 0.0 ? amount : -amount);
}

half3 StoredNormal(half3 normal) {
  float3 n = normal * (1.0 / max(dot(abs(normal), 1.0), 1e-6));
  uint2 code = uint2(saturate(AwayFromZero(n.xy, saturate(-n.z)) * 0.5 + 0.5) * 4095.5);
  return float3(code & 255, code.x >> 8 | code.y >> 8 << 4) / 255.0;
}

half3 FetchedNormal(half3 stored) {
  uint3 bytes = uint3(stored * 255.5);
  float2 p = float2(bytes.xy | uint2(bytes.z & 15, bytes.z >> 4) << 8) / 4095.0 * 2.0 - 1.0;
  float z = 1.0 - abs(p.x) - abs(p.y);
  return normalize(float3(AwayFromZero(p, min(z, 0.0)), z));
}
#else
half3 StoredNormal(half3 normal) { return normal; }
half3 FetchedNormal(half3 stored) { return normalize(stored); }
#endif

void PackSurface(uint material, half3 albedo, uint flags, half3 specular, half reflectivity,
                 half3 simpleSpecular, half occlusion, half3 normal, half smoothness,
                 half3 bakedLight, float depth, out half4 gbuffer0, out half4 gbuffer1,
                 out half4 gbuffer2, out half4 lighting, out float4 depthAsColour) {
  half3 ofLit = (flags & kSpecularSetup) != 0 ? specular : half3(reflectivity, 0.0, 0.0);
  gbuffer0 = half4(albedo, flags * (half(1.0) / half(255.0)));
  gbuffer1 = half4(material == kLit ? ofLit : simpleSpecular, occlusion);
  gbuffer2 = half4(StoredNormal(normal), smoothness);
  lighting = half4(bakedLight, 1.0);
  depthAsColour = depth;
}

void UnpackSurface(half4 gbuffer0, half4 gbuffer1, half4 gbuffer2, float4 depthAsColour,
                   uint material, out half3 albedo, out uint flags, out half3 specular,
                   out half reflectivity, out half3 simpleSpecular, out half occlusion,
                   out half3 normal, out half smoothness, out float depth) {
  albedo = gbuffer0.rgb;
  flags = uint(gbuffer0.a * half(255.0) + half(0.5));
  specular = gbuffer1.rgb;
  simpleSpecular = gbuffer1.rgb;
  reflectivity = gbuffer1.r;
  occlusion = gbuffer1.a;
  normal = FetchedNormal(gbuffer2.rgb);
  smoothness = gbuffer2.a;
  depth = depthAsColour.r;
}
