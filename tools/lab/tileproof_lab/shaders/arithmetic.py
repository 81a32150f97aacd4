"""The GLSL functions that generated packing calls."""

# A parameter's type decides the precision of the arithmetic; a constructor's would not.
# Unpacking is `precise` where it scales. Otherwise a compiler may move the constant past lighting's
# products, and in half precision a product of bare codes overflows.
_ARITHMETIC = """\
{T} unit_{T}({T} c) {{ return clamp(c, {C}(0.0), {C}(1.0)); }}
{T} to_signed_{T}({T} c) {{ return unit_{T}(c) * {C}(2.0) - {C}(1.0); }}
{T} from_signed_{T}({T} x) {{ return x * {C}(0.5) + {C}(0.5); }}
uint code_{T}({T} x, {T} top) {{ return uint(floor(x * top + {C}(0.5))); }}
{T} ratio_{T}({T} code, {T} top) {{ return code / top; }}
uint scaled_code_{T}({T} x, {T} scale, {T} bias, uint top) {{
  return min(uint(floor(x * scale + bias)), top);
}}
uint signed_code_{T}({T} x, {T} top) {{ return uint(int(floor(x * top + {C}(0.5)))); }}
{T} share_{T}({T} x, {T} least, {T} span) {{ return (x - least) / span; }}
precise {T} of_code_{T}({T} code, {T} top) {{ return code / top; }}
precise {T} in_range_{T}({T} c, {T} least, {T} span) {{ return c * span + least; }}
{T} power_{T}({T} c, {T} exponent) {{ return pow(unit_{T}(c), exponent); }}
{T} to_log_{T}({T} c, {T} k, {T} octaves) {{ return log2({C}(1.0) + k * unit_{T}(c)) / octaves; }}
precise {T} from_log_{T}({T} c, {T} k, {T} octaves) {{
  return (exp2(c * octaves) - {C}(1.0)) / k;
}}
{T} to_srgb_{T}({T} c) {{
  c = unit_{T}(c);
  return c <= {C}(0.0031308) ? c * {C}(12.92) : pow(c, {C}(1.0 / 2.4)) * {C}(1.055) - {C}(0.055);
}}
{T} from_srgb_{T}({T} c) {{
  c = unit_{T}(c);
  return c <= {C}(0.04045) ? c / {C}(12.92) : pow((c + {C}(0.055)) / {C}(1.055), {C}(2.4));
}}
"""
_NORMALS = """\
real2 encode_octahedral(real3 n) {
  real2 p = n.xy / (abs(n.x) + abs(n.y) + abs(n.z));
  real2 folded = REAL2(1.0) - abs(p.yx);
  if (n.z < REAL(0.0)) p = mix(-folded, folded, greaterThanEqual(p, REAL2(0.0)));
  return p * REAL(0.5) + REAL(0.5);
}
real3 decode_octahedral(real2 c) {
  real2 p = c * REAL(2.0) - REAL(1.0);
  real z = REAL(1.0) - abs(p.x) - abs(p.y);
  real t = max(-z, REAL(0.0));
  p += mix(REAL2(t), REAL2(-t), greaterThanEqual(p, REAL2(0.0)));
  return normalize(REAL3(p, z));
}
vec3 with_z_in(vec3 direction, float least, float span) {
  float z = (direction.z * 0.5 + 0.5) * span + least;
  vec2 around = direction.xy == vec2(0.0) ? vec2(1.0, 0.0) : normalize(direction.xy);
  return normalize(vec3(around * sqrt(max(1.0 - z * z, 0.0)), z));
}
real3 encode_normal(real3 n) { return n * REAL(0.5) + REAL(0.5); }
real3 decode_normal(real3 c) { return normalize(c * REAL(2.0) - REAL(1.0)); }
real2 encode_normal_xy(real3 n) { return n.xy * REAL(0.5) + REAL(0.5); }
real3 decode_normal_xy(real2 c) {
  real2 p = c * REAL(2.0) - REAL(1.0);
  return normalize(REAL3(p, sqrt(max(REAL(1.0) - p.x * p.x - p.y * p.y, REAL(0.0)))));
}
"""
_RGB9E5 = """\
uvec4 encode_rgb9e5(vec3 colour) {
  vec3 c = clamp(colour, 0.0, 65408.0);
  float brightest = max(c.r, max(c.g, c.b));
  int exponent = max(int((floatBitsToUint(brightest) >> 23) & 255u) - 111, 0);
  if (ldexp(brightest, 24 - exponent) >= 511.5) ++exponent;
  return uvec4(floor(ldexp(c, ivec3(24 - exponent)) + 0.5), exponent);
}
vec3 decode_rgb9e5(uvec4 codes) { return ldexp(vec3(codes.rgb), ivec3(int(codes.a) - 24)); }
"""
HELPERS = _ARITHMETIC.format(T="real", C="REAL") + _ARITHMETIC.format(T="float", C="float")
HELPERS += _NORMALS + _RGB9E5
