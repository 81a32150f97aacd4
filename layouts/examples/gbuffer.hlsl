// An engine's G-buffer code for the urp layout, written for this example: it is not Unity's.

float2 Fold(float2 p) { return (1.0 - abs(p.yx)) * (step(0.0, p) * 2.0 - 1.0); }

float3 NormalToBytes(float3 n) {
  float2 p = n.xy / dot(abs(n), 1.0);
  if (n.z < 0.0) p = Fold(p);
  uint2 code = uint2(saturate(p * 0.5 + 0.5) * 4095.0 + 0.5);
  return float3(code % 256, code.x / 256 + code.y / 256 * 16) / 255.0;
}

float3 NormalFromBytes(float3 stored) {
  uint3 bytes = uint3(stored * 255.0 + 0.5);
  float2 p = float2(bytes.xy + uint2(bytes.z % 16, bytes.z / 16) * 256) / 4095.0 * 2.0 - 1.0;
  float z = 1.0 - abs(p.x) - abs(p.y);
  if (z < 0.0) p = Fold(p);
  return normalize(float3(p, z));
}

void PackSurface(float3 albedo, uint flags, float3 specular, float occlusion, float3 normal,
                 float smoothness, out float4 gbuffer0, out float4 gbuffer1, out float4 gbuffer2) {
  gbuffer0 = float4(albedo, flags / 255.0);
  gbuffer1 = float4(specular, occlusion);
  gbuffer2 = float4(NormalToBytes(normal), smoothness);
}

void UnpackSurface(float4 gbuffer0, float4 gbuffer1, float4 gbuffer2, out float3 albedo,
                   out uint flags, out float3 specular, out float occlusion, out float3 normal,
                   out float smoothness) {
  albedo = gbuffer0.rgb;
  flags = uint(gbuffer0.a * 255.0 + 0.5);
  specular = gbuffer1.rgb;
  occlusion = gbuffer1.a;
  normal = NormalFromBytes(gbuffer2.rgb);
  smoothness = gbuffer2.a;
}
