"""An engine's source files as Windows leaves them, and what is said of those that do not fit."""

import pytest
from lab.engine_modules import LAYOUT, hash_of, refusal
from lab.lab_tools import written
from tileproof_lab.shaders.engine_files import MAX_SOURCE_BYTES

GLSL = "void pack(float o, uint id, out vec4 g, out uvec4 h) { g = vec4(o); h = uvec4(id); }\n"
HLSL = "void pack(float o, uint id, out float4 g, out uint4 h) { g = o; h = id; }\n"


def layout_of(folder, files, source=None, layout=LAYOUT):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    keys = f"engine = {{ source = '{source or next(iter(files))}', pack = 'pack' }}\n"
    return written(folder / "engine.toml", layout + keys)


@pytest.mark.parametrize(
    ("name", "code"), [("a.glsl", GLSL), ("a.hlsl", HLSL)], ids=["glsl", "hlsl"]
)
def test_files_from_windows_give_what_a_clean_file_gives(tmp_path, name, code):
    root = '#pragma once\n#include "LIB\\Both.h"\n#include <lib/once.h>\n'
    dead = '#if 0\n#include "missing.h"\n#include "binary.h"\n#endif\n'
    files = {
        name: (root + dead).encode("utf-16"),
        "lib/both.h": f'\ufeff#include "once.h"\r\n#include "..\\{name}"\r\n',
        "lib/once.h": f"\ufeff#pragma once // Twice is an error.\r\n{code}".encode("utf-16-be"),
        "binary.h": b"\0",
    }
    assert hash_of(layout_of(tmp_path, files)) == hash_of(layout_of(tmp_path, {name: code}))


def test_errors_keep_the_users_files_and_lines(tmp_path):
    files = {"a.glsl": '#include "sub\\b.h"\n\n#error one', "sub/b.h": "#pragma once\r\n\r\n"}
    assert refusal(layout_of(tmp_path, files)).startswith(f"{tmp_path / 'a.glsl'}:3: error")
    files["sub/b.h"] += "#error two"
    assert refusal(layout_of(tmp_path, files)).startswith(f"{tmp_path / 'sub/b.h'}:3: error")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "cannot find Inc.h in"),
        ({"inc.h": "", "INC.h": ""}, "match its letter case"),
        ({"Inc.h": "int a;".encode("utf-16-le")}, "Inc.h: not UTF-8 text"),
        ({"Inc.h": " " * (MAX_SOURCE_BYTES + 1)}, "Inc.h: a shader file may be at most 1 MiB"),
    ],
)
def test_an_include_that_cannot_serve_is_explained(tmp_path, files, cause):
    said = refusal(layout_of(tmp_path, {"a.hlsl": f'\n#include "Inc.h"\n{HLSL}', **files}))
    assert said.startswith(f"{tmp_path / 'a.hlsl'}:2: error: ") and cause in said
    assert "tileproof-file" not in said


def test_a_cycle_of_includes_needs_a_guard(tmp_path):
    files = {"a.glsl": f'#include "b.h"\n{GLSL}', "b.h": '#include "a.glsl"\n' * 2}
    assert "a.glsl:1: error: '#error' : it includes itself" in refusal(layout_of(tmp_path, files))
    files["a.glsl"] = f"#ifndef A\n#define A\n{files['a.glsl']}#endif"
    hash_of(layout_of(tmp_path, files))


def test_the_layouts_own_path_may_have_backslashes_and_its_case_is_explained(tmp_path):
    files = {"sub/a.glsl": GLSL}
    hash_of(layout_of(tmp_path, files, "sub\\a.glsl"))
    said = refusal(layout_of(tmp_path, files, "Sub/a.glsl"))
    assert f"letter case counts, and there is {tmp_path / 'sub'}" in said


@pytest.mark.parametrize(
    ("name", "code"), [("a.fx", HLSL), ("a.azsli", HLSL), ("a.frag", GLSL + "void main() {}")]
)
def test_a_whole_shader_or_another_suffix_serves(tmp_path, name, code):
    hash_of(layout_of(tmp_path, {name: code}))


@pytest.mark.parametrize(
    ("name", "code", "hint"),
    [
        ("a.inc", HLSL, 'read as GLSL; if it is HLSL, set engine.language to "hlsl"'),
        ("a.hlsl", GLSL, 'read as HLSL; if it is GLSL, set engine.language to "glsl"'),
        ("a.inc", GLSL + "oops oops;", None),
    ],
)
def test_the_wrong_language_is_named(tmp_path, name, code, hint):
    said = refusal(layout_of(tmp_path, {name: code}))
    assert hint in said if hint else "engine.language" not in said


@pytest.mark.parametrize("name", ["a.glsl", "a.hlsl"])
def test_the_printed_signature_compiles(tmp_path, name):
    layout = """attachments = { sample = "R8G8B8A8_UNORM", g = "R8_UNORM" }
fields = { class = "sample.r", half2 = "sample.g", g = "g.r" }
"""
    needed = refusal(layout_of(tmp_path, {name: ""}, layout=layout)).splitlines()[0]
    pasted = needed.partition("cannot call ")[2] + " {}"
    hash_of(layout_of(tmp_path, {name: pasted}, layout=layout))
