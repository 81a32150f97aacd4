"""Valid HLSL to which glslc alone gives another meaning, or none."""

import re

import pytest
from lab.engine_modules import LAYOUT, compiled, disassembly, hash_of, packer, refusal, with_module
from lab.lab_tools import built, lab, read_bundle, run, written
from tileproof_lab.shaders.hlsl_expressions import with_mended_expressions
from tileproof_lab.shaders.hlsl_intrinsics import with_own_intrinsics

# No compiler can know that x, i and u are 1.
FACTS = """\
fmod(-5 * x, 3) == -2 && fmod(5 * x, -3) == 2 && all(fmod(float2(-5, 5) * x, 3) == float2(-2, 2))
-5 * x % 3 == -2 && fmod(-5.0, 3.0) == -2
5.0 % 3.0 == 2 && SEVEN % 4 == 3 && 9 % (SEVEN) == 2 && REST == 1 && 5e0 % 3 == 2
-5 * i % 3 == -2 && all(int2(5, -5) * i % -3 == int2(2, -2)) && sized[1] == 4
ldexp(3 * x, 2.0) == 12 && all(ldexp(float2(1, 3), -24 * i) * 16777216 == float2(1, 3))
abs(ldexp(x, 0.5) - 1.41421) < 1e-4 && ldexp(1, 3 * u) == 8
frexp(12 * x, exponent) == 0.75 && exponent == 4
modf(-2.5 * x, whole) == -0.5 && whole == -2
mad(16777217 * u, 3u, 2u) == 50331653 && mad(-i, 3, 1) == -2 && mad(x, 0.5, 1) == 1.5
(sign(x - 1) + 1) / 2 == 0 && asuint(sign(x)) == 1 && sign(0x80000000u * u) == 1
dot(uint2(255, 1) * u, uint2(1 << 24, 1)) >> 24 == 255
dot(uint2(255, 0) * u, int2(1 << 24, 1)) / 16777216.0 == 255
dot(float3(0.5, 1, 1) * x, 1) == 2.5 && dot(float2(0.5, 1), uint4(1, 2, 3, 4) * u) == 2.5
dot(float2(1, -1) * x > 0, float2(0.5, 2)) == 0.5 && dot((float1)0.5, x) == 0.5
asuint(5) == 5 && asint(5u) == 5 && asfloat(1.5) == 1.5 && asuint((min16float)x) == 0x3F800000
x * 0xFFFFFFFF > 4e9 && x * 4294967295 > 4e9 && 0x80000000 >> 4 * u == 0x08000000
x * -2147483648 < 0 && x - 2147483648 < 0
u << 33 * u == 2 && all(uint2(4, 8) >> 34 * i == uint2(1, 2))
scaled(10 * u) == 14
FOUR == 4 && inner::TWO == 2 && pair.y == 6
round(2.5 * x) == 2 && round(-3.5 * x) == -4 && rcp(4 * i) == 0.25 && saturate(2 * x) == 1
f32tof16(-x) == 0xBC00 && f16tof32(0x12343C00 * u) == 1
firstbithigh(8 * u) == 3 && firstbithigh(-8 * i) == 2 && firstbitlow(u - 1) == 0xFFFFFFFF
""".splitlines()
SOURCE = """\
static const float SEVEN = 7, UNUSED = 0;
static const float REST = SEVEN % 2.0;
static const int COUNT = 5 % 3;
static const int sized[COUNT % 4] = { 3, 4 };
const float loose = asfloat(0x3F800000);
float twice(float x, float factor = 2) { return factor * x; }
static const float FOUR = twice(2);
static const struct { float x, y; } pair = { 1, twice(3) };
namespace inner { void unused() {} static const float TWO = asfloat(0x40000000); }
uint scaled(uint code) {
  struct { uint2 pair[2]; } held;
  held.pair[1].x = code;
  for (int i = 0; i < 1; i += 1) held.pair[i + 1].x *= min(1.5, 2);
  float first = 1;
  first *= float2(0.5, 3);
  if (code == 0) code = 1; else held.pair[1].x += -first;
  held.pair[1].x *= 2;
  return held.pair[1].x *= 0.5;
}
void pack(float occlusion, uint id, out float4 g, out uint4 h) {
  uint u = abs(occlusion) < 1e30;
  int i = u, exponent, whole;
  float x = u;
  g = floor(saturate(occlusion) * 31 + 0.5) / 255;
  h = id;
  CHECKS
}
"""


def layout_of(folder, source):
    written(folder / "pack.hlsl", source)
    keys = "engine = { source = 'pack.hlsl', pack = 'pack' }\n"
    return written(folder / "hlsl.toml", LAYOUT + keys)


def test_intrinsics_and_operators_mean_what_hlsl_says(tmp_path):
    """The id that comes back, less 1000, is the index of a fact that does not hold."""
    checks = (f"if (!({fact})) h = {index};" for index, fact in enumerate(FACTS, 1000))
    layout = layout_of(tmp_path, SOURCE.replace("CHECKS", "\n".join(checks)))
    bundle = built(layout, tmp_path)
    result = run(bundle, tmp_path, "--filter", "RoundTrip.every_field/subpass*")
    assert result.returncode == 0, result.stdout + result.stderr
    # Lavapipe wraps a shift's count by itself.
    geometry = disassembly(read_bundle(bundle)[1]["geometry.highp"])
    assert re.search(r"(%\w+) = OpBitwiseAnd \S+ \S+ %uint_31\w*\n.*OpShiftLeft.* \1\n", geometry)


def test_an_engines_spirv_keeps_its_modulo(tmp_path):
    layout = with_module(tmp_path, compiled(packer(body="g.r = mod(occlusion, 0.3);")))
    assert "OpFMod" in disassembly(read_bundle(built(layout, tmp_path))[1]["geometry.highp"])


def test_an_engine_may_have_its_own_function_of_an_intrinsics_name(tmp_path):
    own = "float ldexp(float x, int e, int more) { return x; }\n"
    hash_of(layout_of(tmp_path, own + SOURCE.replace("CHECKS", "g = ldexp(x, 1, 2);")))


@pytest.mark.parametrize(
    ("code", "part"),
    [
        ('Texture2D map < string name = "a"; string kind = "b"; >;', "initial values"),
        ("float f(float most = asfloat(0x7F7FFFFF)) { return most; }", "intrinsics"),
        ("void f(bool c, uint b) { c ?\nb += 1 :\nb += 2; }", "expressions"),
    ],
)
def test_what_mending_would_spoil_builds_with_a_warning(tmp_path, code, part):
    pack = "void pack(float o, uint id, out float4 g, out uint4 h) { g = o; h = id; }"
    result = lab("layout", "check", layout_of(tmp_path, f"{code}\n{pack}"))
    assert (result.exit_code, f"only with its {part} as glslc" in result.stderr) == (0, True)


def test_a_mended_intrinsic_keeps_halves_at_16_bits(tmp_path):
    body = "half a = (half)o; g = (float)(fmod(a, a) * half(sign(a))); h = id;"
    layout = layout_of(
        tmp_path, f"void pack(float o, uint id, out float4 g, out uint4 h) {{{body}}}"
    )
    layout.write_text(f"precisions = ['float16']\n{layout.read_text()}")
    result = lab("layout", "check", layout)
    assert (result.exit_code, result.stderr) == (0, "")


def test_an_error_keeps_its_line_and_the_intrinsics_name(tmp_path):
    said = refusal(layout_of(tmp_path, SOURCE.replace("CHECKS", "g += sign(x, x);")))
    assert said.startswith(f"{tmp_path / 'pack.hlsl'}:26: error: 'sign'")


def test_paths_members_and_side_effects_stay():
    text = """#line 1 "sign(x)/4294967295/;a+=1.0%2.hlsl"
float sign = s.mad(1) + N::fmod(0x7FFFFFFF % n, 0xFFFFFFFFu) + 0.4294967295;
codes[i++] *= 2;
"""
    assert with_own_intrinsics(with_mended_expressions(text)) == text
