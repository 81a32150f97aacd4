"""The keys that say what engines do with a field, and the mistakes that they allow."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lab.lab_tools import LAYOUTS, lab, written
from lab.random_layouts import rich_layout
from tileproof_lab.layout.conditions import can_all_hold
from tileproof_lab.layout.load import load_layout
from tileproof_lab.layout.model import Condition, Curve, width

HEAD = """\
attachments = { g = "R8G8B8A8_UNORM", u = "R32G32B32A32_UINT", h = "R16G16_SFLOAT" }
fields.flags = { at = "u.a[0..7]", encoding = "flags" }
"""
CLASS = "classes = ['Lit', 'Hair']\nfields.class = 'u.a[8..9]'\n"
STENCIL = "fields.class = 'stencil[5..6]'\n"


def loaded(folder, text):
    return load_layout(written(folder / "mine.toml", HEAD + text))


def x(keys):
    return f"fields.x = {{ {keys} }}\n"


# The exit code, the last lines of the file, and part of the message.
MISTAKES = [
    (2, x("at = 'g.r', encoding = 'half'"), "did you mean 'float'?"),
    (2, x("at = 'g.r', encoding = 'flaot'"), "did you mean 'float'?"),
    (2, x("at = 'g.r', encoding = 'gamma'"), "curve = { gamma = 2.2 }"),
    (2, x("at = 'g.r', encoding = 'rgbm'"), "'custom' leaves it"),
    (2, x("at = 'g.r', role = 'gloss'"), "did you mean 'smoothness'?"),
    (2, x("at = 'g.r', role = 'rougness'"), "did you mean 'roughness'?"),
    (2, x("at = 'g.r', range = [1, 0]"), "the least value and then the greatest"),
    (2, x("at = 'g.r', range = [0, inf]"), "less than or equal"),
    (2, x("at = 'g.r', curve = 'gamma'"), "write { gamma = 2.2 }"),
    (2, x("at = 'g.r', curve = { gama = 2 }"), "did you mean 'gamma'?"),
    (2, x("at = 'g.r', curve = { gamma = 2, log = 9 }"), "not both"),
    (2, x("at = 'g.r', curve = 'log'"), "needs a range above 0"),
    (2, x("at = 'g.r', rounding = 'up'"), "write 'nearest', 'truncate'"),
    (
        2,
        x("at = 'g.r', encoding = 'float', curve.gamma = 2"),
        "curve is for unorm, and it is float",
    ),
    (2, x("at = 'g.rg', encoding = 'rgb9e5'"), "takes 32 bits, not 16"),
    (2, x("at = 'g.r', encoding = 'custom'"), "needs error"),
    (
        2,
        x("at = 'g.r', encoding = 'custom', value = 'direction', error = 1, range = [0, 2]"),
        "that of its z",
    ),
    (2, x("at = 'u.rgb', encoding = 'custom', error = 1"), "at most 64 packed bits"),
    (2, x("at = 'g.r', encoding = 'custom', value = 'direction', relative_error = 0.1"), "degrees"),
    (2, x("at = 'g.r', when.flag = 1"), "no integer field 'flag'; did you mean 'flags'?"),
    (2, x("at = 'g.r', when.'flags[3]' = 8"), "from 0 to 1, so never 8"),
    (2, x("at = 'g.r', when.'flags[8]' = 1"), "so no bit 8"),
    (2, CLASS + x("at = 'g.r', when.class = 'Hare'"), "there is no class 'Hare'"),
    (2, "fields.class = 'depth'", 'copied_to = "depth"'),
    (1, x("at = 'u.r[0..24]'"), 'try encoding = "float"'),
    (1, x("at = 'u.r[0..11]', encoding = 'float'"), "takes 16 or 32"),
    (1, x("at = 'u.r[0]', signed = true"), "only the bit for its sign"),
    (1, x("at = 'g.r', rounding.scale = 4095.5"), "must be from 255 to 256"),
    (1, x("at = 'h.r', rounding = 'truncate'"), "bits need a UNORM or UINT channel"),
    (1, x("at = 'g.r', encoding = 'unorm', signed = true, curve.gamma = 2"), "so it is linear"),
    (1, x("at = 'g.r', encoding = 'float', range = [0, 2]"), "g.r holds only 0 to 1"),
    (1, x("at = 'u.r', encoding = 'rgb9e5', range = [-1, 1]"), "beyond the 0 to 65408"),
    (1, x("at = 'h.r', encoding = 'integer'"), 'a number kept there has encoding = "float"'),
    (1, x("at = 'g.rg', role = 'emissive'"), "one component, or three"),
    (1, x("at = 'g.r', role = 'depth', encoding = 'unorm'"), "one float, or over 16 bits"),
    (1, x("at = 'g.r', role = 'metallic', encoding = 'custom', error = 1"), "and not custom"),
    (1, x("at = 'g.r', encoding = 'custom', error = 1, decals = true"), "cannot mix it"),
    (1, x("at = 'g.r', copied_to = 'depth'"), "is for a class in an attachment"),
    (1, x("at = 'lighting.rg'"), "all of lighting.rgb"),
    (1, x("at = 'stencil[0]', encoding = 'flags'"), "can hold only the class"),
    (1, STENCIL + "depth_format = 'D32_SFLOAT'", "D32_SFLOAT has none"),
    (1, "lighting_location = 4", "at most 3"),
    (
        1,
        x("at = 'h.r', role = 'depth', encoding = 'float'") + "position_from_depth = true",
        "keep one",
    ),
    (1, x("at = 'g.r', when.flags = 1, unless.'flags[0]' = 1"), "never hold"),
    (1, x("at = 'g.r', when.flags = 1, decals = true"), "the blender cannot test"),
    (
        1,
        x("at = 'g.r', when.flags = 1") + "fields.y = { at = 'g.r', when.'flags[0]' = 1 }",
        "overl",
    ),
    (1, x("at = 'g.r', role = 'roughness'") + "fields.smoothness = 'g.g'", "both have the role"),
    (
        1,
        x("at = 'g.r', encoding = 'flags', when.flags = 1")
        + "fields.y = { at = 'g.g', when.x = 1 }",
        "must have no condition",
    ),
    (
        1,
        x("at = 'g.r', encoding = 'flags', last_read = 'ambient'")
        + "fields.y = { at = 'g.g', when.x = 1 }",
        "whose life ends before",
    ),
    (
        1,
        x("at = 'g.r', encoding = 'custom', error = 1")
        + f"engine = {{ source = '{LAYOUTS}/examples/custom.glsl', pack = 'p' }}",
        "needs both engine.pack and engine.unpack",
    ),
]


@pytest.mark.parametrize(("exit_code", "text", "message"), MISTAKES)
def test_a_mistake_is_named(tmp_path, exit_code, text, message):
    result = lab("layout", "check", written(tmp_path / "mine.toml", HEAD + text))
    assert (result.exit_code, message in result.stderr) == (exit_code, True), result.output


def test_words_may_be_in_any_case_and_mean_what_their_long_forms_do(tmp_path):
    def hash_of(keys):
        return loaded(tmp_path, x(f"at = 'u.r[0..7]', {keys}")).manifest()["hash"]

    assert hash_of("rounding = 'Nearest'") == hash_of("range = [0, 1]")
    assert hash_of("rounding = 'TRUNCATE'") != hash_of("range = [0, 1]")
    assert hash_of("signed = true") == hash_of("encoding = 'SNORM', range = [-1, 1]")
    assert hash_of("range = [1, 100], curve = 'Log'") == hash_of("range = [1, 100], curve.log = 99")


def test_a_plain_logarithm_follows_from_the_range(tmp_path):
    field = loaded(tmp_path, x("at = 'g.r', range = [0.5, 8], curve = 'log'")).fields[1]
    assert field.curve == Curve("log", 15)


def test_rgb9e5_is_cut_from_bits_that_run_across_channels(tmp_path):
    field = loaded(tmp_path, x("at = 'g.rgba', encoding = 'rgb9e5'")).fields[1]
    assert [width(component) for component in field.components] == [9, 9, 9, 5]
    assert [(part.channel, part.shift) for part in field.components[1]] == [(1, 1), (2, 0)]


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("fields.roughness = 'g.r'", "roughness"),
        ("fields.Specular = 'g.rgb'", "specular"),
        ("fields.roughness = 'g.r'\nfields.smoothness = 'g.g'", None),
        ("fields.specular = 'g.rgba'", None),
        ("fields.specular = { at = 'g.rgb', last_read = 'ambient' }", None),
        ("fields.depth = 'g.r'", None),
        ("fields.emissives = 'g.rgb'", None),
    ],
)
def test_a_field_named_after_a_newer_role_is_never_a_mistake(tmp_path, text, role):
    assert loaded(tmp_path, text).fields[1].role == role


def test_a_released_layout_keeps_its_hash():
    assert load_layout(LAYOUTS / "compact.toml").manifest()["hash"].startswith("3cf03408cdfa")


def test_check_shows_conditions_and_what_lies_outside_the_gbuffer():
    said = lab("layout", "check", LAYOUTS / "urp-mobile.toml").stdout
    for words in ("when material is Lit, when flags[3] is 1", ".##.....", "light from geometry"):
        assert words in said


@st.composite
def conditions(draw):
    low = draw(st.integers(0, 3))
    bits = draw(st.integers(1, 4 - low))
    values = draw(st.sets(st.integers(0, (1 << bits) - 1), min_size=1))
    mask = ((1 << bits) - 1) << low
    return Condition(
        draw(st.integers(0, 1)), mask, tuple(v << low for v in values), draw(st.booleans())
    )


@settings(derandomize=True, deadline=None)
@given(st.lists(conditions(), max_size=4))
def test_conditions_can_hold_if_some_values_meet_them_all(tests):
    def meet(codes):
        return all((codes[t.field] & t.mask in t.values) != t.excludes for t in tests)

    assert can_all_hold(tests) == any(map(meet, product(range(16), repeat=2)))


def test_rich_random_layouts_are_sound(tmp_path):
    for seed in range(40):
        assert load_layout(written(tmp_path / "mine.toml", rich_layout(seed))).fields
