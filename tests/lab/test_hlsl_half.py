"""HLSL's `half`, of which glslc alone compiles little."""

from lab.engine_modules import LAYOUT, refusal
from lab.lab_tools import built, lab, written
from machine import tileproof
from tileproof_lab.shaders.hlsl_half import widened

MIXED = """\
half unit(half x) { return saturate(x); }
half2 both(half x) { return half2(unit(x), 1); }
float unit(const in float wide) { return saturate(wide); }
void pack(half occlusion, uint id, out half4 g, out uint4 h) {
  min16float one = both(0).y;
  float16_t2 steps = float2(31, 0.5h);
  uint16_t level = unit(occlusion) * steps.x + steps.y;
  g = mul(half3x4(0, 0, 0, level * (half(1.0) / half(255.0)), (half4)0, (half4)0)[0], 1.0h * one);
  h = id;
}
"""
EXPLICIT = """\
void pack(float occlusion, uint id, out float4 g, out uint4 h) {
  g = (float)((half)occlusion * (half)occlusion);
  h = id;
}
"""


def layout_of(folder, source, precisions):
    written(folder / "pack.hlsl", source)
    keys = f"precisions = {precisions}\nengine = {{ source = 'pack.hlsl', pack = 'pack' }}\n"
    return written(folder / "half.toml", LAYOUT + keys)


def test_half_mixes_with_other_types_and_passes(tmp_path):
    bundle = built(layout_of(tmp_path, MIXED, ["float16"]), tmp_path)
    wanted = ("--filter", "RoundTrip.every_field/subpass*")
    result = tileproof("run", "--layout", bundle, "--out", tmp_path / "results", *wanted)
    assert result.returncode == 0, result.stdout + result.stderr


def test_only_a_half_that_should_have_had_16_bits_is_warned_of(tmp_path):
    def said(source, *precisions):
        result = lab("layout", "check", layout_of(tmp_path, source, list(precisions)))
        assert result.exit_code == 0, result.stderr
        return result.stderr

    assert said(MIXED, "highp", "mediump") == said(EXPLICIT, "float16") == ""
    assert "its half has 32 bits under float16 too" in said(MIXED, "float16")


def test_an_error_keeps_its_line(tmp_path):
    layout = layout_of(tmp_path, MIXED.replace("h = id", "h = missing"), ["float16"])
    assert refusal(layout).startswith(f"{tmp_path / 'pack.hlsl'}:9: error: 'missing'")


def test_other_overloads_names_and_paths_stay():
    text = """#line 1 "1.0h/float16_t/a.hlsl"
struct S { half f(half x) { return x; } };
half f(half2 x) { return x.x + v1h + 0x1f; }
float f(float3 x) { return halfway; }
float f(float3 x[2]) { return 0; }
"""
    assert widened(text) == text
