"""A small layout, and ways to give it functions as SPIR-V."""

import subprocess

from lab.lab_tools import lab, written
from machine import VULKAN

LAYOUT = """\
attachments = { g = "R8G8B8A8_UNORM", h = "R32_UINT" }
fields.occlusion = { at = "g.a[0..4]", decals = true }
fields.id = { at = "h.r", encoding = "integer" }
decal_method = "fetch"
"""
PORTS = """\
layout(location = 0) in float occlusion;
layout(location = 1) flat in uint id;
layout(location = 0) out vec4 g;
layout(location = 1) out uint h;
"""


def tool(name, *arguments, given):
    done = subprocess.run([VULKAN / "bin" / name, *arguments], input=given, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def compiled(glsl, *options, stage="frag"):
    source = f"#version 450\n{glsl}".encode()
    return tool("glslc", f"-fshader-stage={stage}", *options, "-o", "-", "-", given=source)


def assembled(text, version="1.3"):
    return tool("spirv-as", "--target-env", f"spv{version}", "-o", "-", "-", given=text.encode())


def disassembly(module):
    return tool("spirv-dis", "-", given=module).decode()


def packer(head="", body="", ports=PORTS):
    return f"{head}\n{ports}void main() {{ g = vec4(occlusion); h = id; {body} }}"


def with_module(folder, module, keys=""):
    (folder / "pack.spv").write_bytes(module)
    engine = "engine.source = 'pack.spv'\nengine.pack = 'main'\n"
    return written(folder / "engine.toml", f"{LAYOUT}{engine}{keys}")


def refusal(layout):
    result = lab("layout", "check", layout)
    assert result.exit_code == 2, result.output
    return result.stderr


def hash_of(layout):
    result = lab("layout", "check", layout)
    assert result.exit_code == 0, result.stderr
    return result.stdout.splitlines()[-1]
