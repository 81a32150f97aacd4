"""`[engine.constants]`: which numbers of a module each key means, and its mistakes."""

import struct

import pytest
from lab.engine_modules import LAYOUT, compiled, hash_of, packer, refusal, with_module
from lab.lab_tools import written
from machine import VULKAN
from tileproof_lab.shaders.engine_constants import ConstantError, bind_constants, not_given
from tileproof_lab.shaders.engine_entry import find_entry
from tileproof_lab.shaders.engine_uniforms import scalars_of
from tileproof_lab.shaders.spirv import SpirvTools

BLOCKS = """
struct Light { vec2 colour; int kind; };
layout(set = 1, binding = 2) uniform View {
  float exposure; uint unread; layout(row_major) mat2 turn; Light lights[2]; float steps[2];
} view;
layout(push_constant) uniform Push { float exposure; uint mask; };
layout(constant_id = 3) const bool flips = false;
layout(constant_id = 4) const int count = 2;
"""
READS = """
g.x = view.exposure * exposure + view.turn[0][1] + view.steps[id];
h = flips ? view.lights[1].kind : count;
"""
GIVEN = {
    "view.exposure": (2,),
    "Push.exposure": (0.5,),
    "turn": (1, 2, 3, 4),
    "steps": (5, 6),
    "lights.1.kind": (-1,),
}
SCALE = packer("layout(binding = 0) uniform View { float scale; } view;", "g *= view.scale;")


@pytest.fixture(scope="module")
def scalars():
    module = SpirvTools(VULKAN / "bin/spirv-val").read(compiled(packer(BLOCKS, READS)))
    return scalars_of(find_entry(module, "main", "pack"))


def bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


def words_read(scalars, given):
    words, _ = bind_constants(scalars, given)
    return {each.address: word for each, word in words.items() if each.is_read or not each.path}


def test_names_and_addresses_mean_the_same_numbers(scalars):
    expected = {
        "set1.binding2.offset0": bits(2),
        "set1.binding2.offset32": bits(3),
        "set1.binding2.offset72": 0xFFFFFFFF,
        "set1.binding2.offset80": bits(5),
        "set1.binding2.offset96": bits(6),
        "push.offset0": bits(0.5),
        "spec.id3": 1,
    }
    assert words_read(scalars, GIVEN | {"flips": (1,)}) == expected
    addressed = {
        "set1.binding2.offset0": (2, 0, 1, 2, 3, 4),
        "set1.binding2.offset72": (-1, 5, 6),
        "push.offset0": (0.5,),
        "spec.id3": (1,),
    }
    assert words_read(scalars, addressed) == expected


def test_a_float_at_the_address_of_a_word_gives_its_bits(scalars):
    words, _ = bind_constants(scalars, GIVEN | {"push.offset4": (1.0,)})
    assert {each.name: word for each, word in words.items()}["Push.mask"] == bits(1)


def test_only_what_is_read_is_asked_for(scalars):
    words, _ = bind_constants(scalars, {"Push.exposure": (1,)})
    assert not_given(scalars, words) == [
        "  view.exposure = a number  # It reads set1.binding2.offset0",
        "  view.turn = [4 numbers]  # It reads set1.binding2.offset32",
        "  view.lights.1.kind = a number  # It reads set1.binding2.offset72",
        "  view.steps = [2 numbers]  # It reads set1.binding2.offset80",
    ]


@pytest.mark.parametrize(
    ("key", "values", "message"),
    [
        ("exposure", (1,), "could be view.exposure or Push.exposure"),
        ("turn", (1, 2), "has 2 numbers, and needs 4"),
        ("mask", (0.5,), "must be a whole number from 0 to 4294967295"),
        ("mask", (-1,), "must be a whole number from 0"),
        ("count", (2**31,), "from -2147483648 to 2147483647"),
        ("flips", (2,), "from 0 to 1"),
        ("view.exposure", (1e39,), "must fit a float of 32 bits"),
        ("push.offset4", (1, 2), "runs past the end"),
        ("push.offset0", (1,), "twice: as Push.exposure and push.offset0"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(scalars, key, values, message):
    with pytest.raises(ConstantError, match=message):
        bind_constants(scalars, GIVEN | {key: values})


@pytest.mark.parametrize(
    ("constants", "message"),
    [
        ("", "pack.spv: main reads constants that [engine.constants] must give:\n  view.scale = "),
        (
            "view.scael = 1",
            "no constant for engine.constants.view.scael; did you mean 'view.scale'",
        ),
        ("scale = 'one'", "engine.toml:7: engine.constants.scale must be a finite number"),
        ("scale = [nan]", "must be a finite number"),
        ("scale = []", "must be a finite number"),
        ("view.scale = 1, 'view.scale' = 2", "needs a name of its own"),
    ],
)
def test_a_mistake_in_the_table_is_named(tmp_path, constants, message):
    keys = f"engine.constants = {{ {constants} }}"
    assert message in refusal(with_module(tmp_path, compiled(SCALE), keys))


def test_a_stripped_module_asks_by_address(tmp_path):
    said = refusal(with_module(tmp_path, compiled(SCALE, "-O")))
    assert said.endswith("\n  set0.binding0.offset0 = a number\n")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.hlsl", "float a; cbuffer C { float2 b; };"),
        ("a.glsl", "#define float4 vec4\n#define uint4 uvec4\nuniform C { float a; vec2 b; };"),
    ],
)
def test_a_sources_constants_enter_the_hash(tmp_path, name, source):
    function = "void f(float x, uint id, out float4 g, out uint4 h) { g = float4(a, b, x); }"
    written(tmp_path / name, f"{source}\n{function}")
    keys = f"{LAYOUT}[engine]\nsource = '{name}'\npack = 'f'\nconstants = "
    first = hash_of(written(tmp_path / "a.toml", keys + "{ a = 1, b = [2, 3] }"))
    assert hash_of(written(tmp_path / "a.toml", keys + "{ b = [[2], [3]], a = true }")) == first
    assert hash_of(written(tmp_path / "a.toml", keys + "{ a = 1, b = [2, 4] }")) != first
