"""An engine's functions as SPIR-V: how they are linked, and which modules are refused."""

import random
import re
import struct
from pathlib import Path

import pytest
from lab.engine_modules import (
    LAYOUT,
    PORTS,
    assembled,
    compiled,
    disassembly,
    hash_of,
    packer,
    refusal,
    with_module,
)
from lab.lab_tools import built, lab, read_bundle, split_bundle, written
from machine import VULKAN, tileproof
from tileproof_lab.shaders.engine_entry import MAX_MODULE_BYTES

BOTH = Path(__file__).with_name("two_entry_points.spvasm").read_text()
BOTH_KEYS = """
[engine]
source = "both.spv"
pack = "pack"
unpack = "unpack"
constants = { top = 255, set2.binding1.offset28 = 31 }
"""
NEEDED = """
pack needs a fragment or vertex entry point with:
  input at location 0: float occlusion
  input at location 1: uint id
  output at location 0: vec4 g
  output at location 1: uvec4 h
"""
HALVES = "#extension GL_EXT_shader_explicit_arithmetic_types : require"


def with_both(folder, old="", new=""):
    assert old in BOTH
    (folder / "both.spv").write_bytes(assembled(BOTH.replace(old, new), "1.6"))
    return written(folder / "both.toml", LAYOUT + BOTH_KEYS)


def run(bundle, wanted):
    options = "--layout", bundle, "--layout-only", "--filter", wanted
    result = tileproof("run", *options, "--out", bundle.parent / "results")
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("both")
    return built(with_both(folder), folder)


def test_linked_entry_points_pass(bundle):
    run(bundle, "RoundTrip.*/subpass*:Decal.*/subpass*")


def test_the_engines_instructions_reach_the_driver_as_they_are(bundle):
    text = disassembly(read_bundle(bundle)[1]["decal_fetch.highp.input"])
    assert " Cosh " in text and text.count("OpExtInstImport") == 1
    for decoration, op in (("NoContraction", "OpFMul"), ("RelaxedPrecision", "OpFDiv")):
        (target,) = re.findall(rf"OpDecorate (\S+) {decoration}", text)
        assert f"{target} = {op}" in text
    assert not re.search("ImageQuery|NonSemantic|SpecId|OpName|OpString", text)
    assert " Cosh " not in disassembly(read_bundle(bundle)[1]["decode.highp.input"])


def test_each_call_starts_with_the_initial_values_of_variables(bundle):
    text = disassembly(read_bundle(bundle)[1]["geometry.highp"])
    (calls,) = re.findall(r"OpStore (\S+) %uint_1\n", text)
    assert f"OpStore {calls} %uint_0\n" in text


def test_tints_plain_words_are_asked_for_by_address(tmp_path):
    layout = with_both(tmp_path)
    written(layout, layout.read_text().replace(", set2.binding1.offset28 = 31", ""))
    assert refusal(layout).endswith("must give:\n  set2.binding1.offset28 = a number\n")


def test_the_bundle_also_has_the_generated_programs(bundle, tmp_path):
    def programs(path, key):
        manifest, spirv = split_bundle(path.read_bytes())
        for program in manifest[key]:
            for place in program["modules"]:
                place["offset"] = spirv[place["offset"] :][: place["size"]]
        return manifest[key]

    plain = built(written(tmp_path / "plain.toml", LAYOUT), tmp_path)
    assert programs(bundle, "generated_programs") == programs(plain, "programs")
    assert programs(bundle, "programs") != programs(plain, "programs")
    assert read_bundle(bundle)[0]["layout"]["functions"] == {"pack": "pack", "unpack": "unpack"}
    manifest = read_bundle(plain)[0]
    assert not {"generated_programs", "functions"} & {*manifest, *manifest["layout"]}


def test_each_function_may_have_its_own_file_and_ports_of_16_bits(tmp_path):
    ports = PORTS.replace("in float", "in float16_t").replace("vec4 g", "f16vec4 g[1]")
    level = "floor(clamp(float(occlusion), 0.0, 1.0) * 31.0 + 0.5) + floor(gl_FragCoord.x / 1e6)"
    body = f"g[0].a = float16_t(({level}) / 255.0); h = id;"
    (tmp_path / "pack.bin").write_bytes(compiled(f"{HALVES}\n{ports}void main() {{ {body} }}"))
    keys = "engine = { source.pack = 'pack.bin', language = 'SPIRV', pack = 'main' }\n"
    layout = written(tmp_path / "own.toml", f"precisions = 'float16'\n{LAYOUT}{keys}")
    run(built(layout, tmp_path), "RoundTrip.every_field/subpass*")


def test_the_hash_follows_the_module(tmp_path):
    first = hash_of(with_module(tmp_path, compiled(packer())))
    without_an_input = packer().replace("h = id", "h = 0u")
    assert hash_of(with_module(tmp_path, compiled(without_an_input, "-O"))) != first


@pytest.mark.parametrize(
    ("glsl", "message"),
    [
        (packer().replace("in float", "in vec4"), "location 0 is vec4, but occlusion is float"),
        (packer().replace("uint h", "float h"), "location 1 is float, but h is uvec4"),
        (packer().replace("h = id;", ""), "writes no output at location 1, for h"),
        (packer("layout(location = 2) out float x;", "x = 1;"), "output at location 2 that is no"),
        (packer("layout(location = 2) in vec4 x;", "g = x;"), "input at location 2 that is no"),
        (
            packer().replace(
                "location = 0) in float occlusion", "location = 2) in float occlusion"
            ),
            "input at location 2 that is no",
        ),
        (packer(body="h = gl_SampleID;"), "reads the built-in SampleId"),
        (packer(body="if (id == 0) discard;"), "main discards"),
        (packer("layout(binding = 0) uniform sampler2D t;", "g = texture(t, g.xy);"), "a texture"),
        (packer("layout(binding = 0) buffer B { uint b; };", "h = b;"), "a storage buffer"),
        (packer(HALVES, "g.x = float16_t(g.y);"), "only float16 may use 16-bit types"),
        (
            packer("layout(binding = 0) uniform U { vec4 u[99999]; };", "g = u[0];"),
            "uniform block that is too large",
        ),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_module_that_does_not_fit_is_refused_with_the_interface(tmp_path, glsl, message):
    said = refusal(with_module(tmp_path, compiled(glsl)))
    assert said.startswith(f"{tmp_path / 'pack.spv'}: ") and message in said
    assert said.endswith(NEEDED)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"unpack"', '"Unpack"', "no entry point 'unpack'; did you mean 'Unpack'?"),
        ("Vertex %unpack", "TessellationEvaluation %unpack", "is a TessellationEvaluation entry"),
        ("OriginUpperLeft", "OriginUpperLeft\nOpExecutionMode %pack DenormPreserve 32", "mode Den"),
        ("%void = ", "%group = OpDecorationGroup\n%void = ", "decoration groups"),
        (
            "OpStore %g %27",
            "%yes = OpFOrdEqual %bool %f0 %f1\n%31 = OpSelect %vec4 %yes %27 %27\nOpStore %g %31",
            "compile it for SPIR-V 1.3 or earlier",
        ),
    ],
    ids=["name", "stage", "mode", "groups", "version"],
)
def test_what_cannot_be_linked_is_named(tmp_path, old, new, message):
    assert message in refusal(with_both(tmp_path, old, new))


def big_endian(module):
    count = len(module) // 4
    return struct.pack(f">{count}I", *struct.unpack(f"<{count}I", module))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda module: module[:-6], "damaged or invalid"),
        (lambda module: b"", "not a binary SPIR-V module"),
        (big_endian, "big-endian"),
        (lambda module: module + bytes(MAX_MODULE_BYTES), "at most 4 MiB"),
    ],
    ids=["cut", "empty", "big_endian", "large"],
)
def test_a_damaged_module_is_refused(tmp_path, damage, message):
    said = refusal(with_module(tmp_path, damage(assembled(BOTH, "1.6"))))
    assert message in said and said.endswith(NEEDED)


def test_no_changed_word_brings_a_traceback(tmp_path):
    layout, rng = with_both(tmp_path), random.Random(1)
    module = (tmp_path / "both.spv").read_bytes()
    for _ in range(15):
        changed = bytearray(module)
        changed[4 * rng.randrange(len(module) // 4)] = rng.randrange(48)
        (tmp_path / "both.spv").write_bytes(changed)
        assert lab("layout", "check", layout).exit_code in (0, 2)


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("a.wgsl", "source = 'a.wgsl'", "run `naga -g a.wgsl a.spv`"),
        ("a.txt", "source = 'a.txt', language = 'WGSL'", "a.txt must be given as SPIR-V"),
        ("a.wesl", "source = 'a.wesl'", "link it to WGSL"),
        ("a.slang", "source = 'a.slang'", "run `slangc a.slang -target spirv"),
        ("a.metal", "source = 'a.metal'", "Metal has no compiler to SPIR-V"),
        ("a.bin", "source = 'a.bin'", 'this is SPIR-V; set engine.language to "spirv"'),
        ("a.spv", "source.unpack = 'a.spv'", "engine.source has no file for pack"),
        ("a.spv", "source.pak = 'a.spv'", "did you mean 'pack'?"),
        ("a.spv", "source = ['a.spv']", "give a path, or a table"),
    ],
)
def test_a_source_in_another_form_is_told_the_way(tmp_path, name, keys, message):
    (tmp_path / name).write_bytes(b"\x03\x02\x23\x07\0\0")
    layout = written(tmp_path / "other.toml", f"{LAYOUT}engine = {{ pack = 'f', {keys} }}")
    assert message in refusal(layout)


def test_a_missing_assembler_is_named(tmp_path, monkeypatch):
    layout = with_both(tmp_path)
    (tmp_path / "spirv-val").symlink_to(VULKAN / "bin/spirv-val")
    monkeypatch.setenv("PATH", str(tmp_path))
    result = lab("layout", "check", layout, "--spirv-val", tmp_path / "spirv-val")
    assert (result.exit_code, "cannot find spirv-as" in result.stderr) == (3, True)
