"""`layout build`: the bundle, the compiler around it, and an engine's own functions."""

import subprocess
import sys

import pytest
from lab.engine_modules import disassembly, hash_of
from lab.lab_tools import LAYOUTS, built, edited_example, lab, read_bundle, written
from machine import ROOT, VULKAN
from tileproof_lab.errors import ToolError
from tileproof_lab.shaders.compiler import Compiler
from tileproof_lab.shaders.variants import Variant, common_programs

GLSLC, SPIRV_VAL = VULKAN / "bin/glslc", VULKAN / "bin/spirv-val"
SMALL = "attachments.g = 'R8_UNORM'\nfields.class = 'g.r[5..7]'\nfields.occlusion = 'g.r[0..4]'\n"


def plain(name, **more):
    return Variant(name, "common/mesh.vert", ["CONSTANTS", name.upper()], **more)


def script(path, body):
    written(path, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return path


def test_a_bundle_holds_each_program_in_each_precision(tmp_path):
    layout = written(
        tmp_path / "small.toml", f"precisions = ['highp', 'mediump', 'float16']\n{SMALL}"
    )
    manifest, shaders = read_bundle(built(layout, tmp_path))
    assert (manifest["layout"]["name"], manifest["layout"]["engine_functions"]) == ("small", False)
    twins = ("show_bits", "show_bits.reads_depth")
    assert {name for name in shaders if ".highp" in name} == {
        *(f"geometry{kind}.highp" for kind in ("", ".discard", ".depth_output")),
        *(
            f"{program}.highp.{read}"
            for program in ("ambient", "light", "light.reads_depth", "decode", *twins)
            for read in ("texture", "input", "tile")
        ),
    }
    highp, mediump, float16 = (
        disassembly(shaders[f"decode.{name}.input"]) for name in ("highp", "mediump", "float16")
    )
    assert "RelaxedPrecision" not in highp and "Float16" not in highp
    assert "RelaxedPrecision" in mediump
    assert "RelaxedPrecision" in disassembly(shaders["geometry.mediump"])
    assert "OpCapability Float16" in float16


def test_no_two_common_programs_are_alike_or_share_a_module():
    programs = list(common_programs())
    names = [variant.name for program in programs for variant in program.modules.values()]
    assert len(names) == len(set(names)) > 10
    assert len({repr((each.meaning, each.interface)) for each in programs}) == len(programs)


def test_only_changed_shaders_are_compiled_again(tmp_path):
    glslc = script(tmp_path / "glslc", f'echo "$@" >> {tmp_path}/calls; exec {GLSLC} "$@"')
    old, new = (plain(name) for name in ("OLD", "NEW"))
    first = Compiler(glslc, SPIRV_VAL, tmp_path / "cache").compile([old], {})
    second = Compiler(glslc, SPIRV_VAL, tmp_path / "cache").compile([old, new], {})
    calls = (tmp_path / "calls").read_text()
    assert (calls.count("OLD.vert"), calls.count("NEW.vert")) == (1, 1)
    assert second["OLD"] == first["OLD"]


def test_a_module_that_the_validator_rejects_is_not_kept(tmp_path):
    glslc = script(
        tmp_path / "glslc", f'{GLSLC} "$@"; [ -f a.vert.spv ] && truncate -s -4 a.vert.spv; true'
    )
    with pytest.raises(ToolError, match=r"a\.vert\.spv"):
        Compiler(glslc, SPIRV_VAL, tmp_path / "cache").compile([plain("a")], {})
    assert not list((tmp_path / "cache").iterdir())


def test_a_mediump_module_without_relaxed_precision_is_refused(tmp_path):
    variant = plain("a", must_be_relaxed=True)
    with pytest.raises(ToolError, match="dropped mediump"):
        Compiler(GLSLC, SPIRV_VAL, tmp_path).compile([variant], {})


def test_build_overwrites_nothing_but_a_bundle(tmp_path):
    layout = written(tmp_path / "small.toml", SMALL)
    result = lab("layout", "build", layout, "--out", layout)
    assert (result.exit_code, layout.read_text()) == (2, SMALL)


def test_build_refuses_an_unsound_layout(tmp_path):
    layout = written(tmp_path / "small.toml", SMALL.replace("0..4", "0..5"))
    result = lab("layout", "build", layout, "--out", tmp_path / "out.bundle")
    assert (result.exit_code, (tmp_path / "out.bundle").exists()) == (2, False)
    assert "small.toml:3: occlusion overlaps class" in result.stderr


def test_build_names_a_compiler_that_is_not_there(tmp_path):
    arguments = ("--out", tmp_path / "out.bundle", "--glslc", tmp_path / "gone")
    result = lab("layout", "build", LAYOUTS / "urp.toml", *arguments)
    assert (result.exit_code, "gone is not a program" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("language", "old", "new", "message"),
    [
        ("glsl", "31.0 + 0.5", "levels", "gbuffer.glsl:4: error: 'levels'"),
        ("hlsl", "4095.0 + 0.5", "levels", "gbuffer.hlsl:8: error: 'levels'"),
        ("glsl", "void unpack_surface", "void unpack", "call void unpack_surface(vec4 gbuffer0, "),
        (
            "hlsl",
            "uint flags, float3 specular",
            "float3 specular, uint flags, int x",
            "call void Pack",
        ),
        (
            "glsl",
            "float level = floor(",
            "double wide = mask;\nmask = float(wide * wide);\nfloat level = floor(",
            "optional Vulkan feature",
        ),
    ],
)
def test_an_engine_error_points_at_the_users_file(tmp_path, language, old, new, message):
    result = lab("layout", "check", edited_example(tmp_path, language, old, new))
    assert result.exit_code == 2
    assert result.stderr.startswith(str(tmp_path / f"gbuffer.{language}"))
    assert message in result.stderr


def engine_hash(folder, old="", new="", extra=""):
    """Of pack alone, since each function takes a run of the compiler."""
    layout = edited_example(folder, "glsl", old, new)
    keys = "engine.source = 'gbuffer.glsl'\nengine.pack = 'pack_surface'"
    return hash_of(written(layout, f"extends = '{LAYOUTS / 'compact.toml'}'\n{keys}\n{extra}"))


def test_the_hash_follows_engine_code_and_its_includes_but_not_its_spacing(tmp_path):
    original = engine_hash(tmp_path)
    assert engine_hash(tmp_path, "31.0 + 0.5", "31.0+\r\n0.5 /* half a step */") == original
    assert engine_hash(tmp_path, "// An", "\ufeff#version 310 es\n// An") == original
    assert engine_hash(tmp_path, "+ 0.5", "+ HALF", "engine.defines.HALF = 0.5") == original
    (tmp_path / "lib").mkdir()
    included = ("31.0 + 0.5", '31.0 +\n#include "half.glsl"\n', "engine.include_folders = 'lib'")
    written(tmp_path / "lib/half.glsl", "0.5\r\n")
    assert engine_hash(tmp_path, *included) == original
    written(tmp_path / "lib/half.glsl", "0.0\n")
    assert engine_hash(tmp_path, *included) != original


def test_engine_code_may_use_the_harnesss_names_and_each_precision(tmp_path):
    own_names = """
#ifdef TILEPROOF_FLOAT16
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define real float16_t
#define REAL float16_t
#else
#define real mediump float
#define REAL float
#endif
struct Material { real draw; };
const float pixel[2] = float[](0.0, 0.5);
float pack_byte(uint material_class, float mask) {
  Material m;
  m.draw = REAL(mask);
  mask = float(m.draw * m.draw) + pixel[material_class & 1u];
"""
    head = "float pack_byte(uint material_class, float mask) {"
    layout = edited_example(
        tmp_path, "glsl", head, own_names, "precisions = ['mediump', 'float16']"
    )
    manifest, shaders = read_bundle(built(layout, tmp_path))
    assert manifest["layout"]["engine_functions"]
    assert "OpFMul %half" in disassembly(shaders["geometry.float16"])


def test_version_is_quick_and_the_projects():
    command = [sys.executable, "-X", "importtime", "-m", "tileproof_lab", "--version"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout.split() == ["tileproof-lab", (ROOT / "VERSION").read_text().strip()]
    assert not {"numpy", "pydantic", "OpenImageIO"} & set(result.stderr.split())
