"""Reading a layout file: what it means, and how each mistake is named."""

import json
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lab.lab_tools import LAYOUTS, lab, written
from lab.random_layouts import random_layout
from machine import VULKAN
from tileproof_lab.errors import InputError
from tileproof_lab.layout.formats import COLOUR_FORMATS, DEPTH_BITS
from tileproof_lab.layout.load import load_layout
from tileproof_lab.layout.model import Slice

SOUND = """\
classes = ["Lit", "Hair"]
[attachments]
g0 = "R8G8B8A8_UNORM"
g1 = "R8G8B8A8_UNORM"
[fields]
albedo = { at = "g0.rgb", decals = true }
class = "g0.a[5..7]"
occlusion = { at = "g0.a[0..4]", last_read = "ambient" }
shadow = { at = "g0.a[0..4]", written = "ambient" }
normal = "g1.rg"
[fields.shared]
at = [
  "g1.a",
]
class_roles = { Hair = "anisotropy" }
"""
G0, G1 = 'g0 = "R8G8B8A8_UNORM"', 'g1 = "R8G8B8A8_UNORM"'
CLASS, NORMAL = '"g0.a[5..7]"', '"g1.rg"'


def manifest_of(folder, text):
    (folder / "mine.toml").write_bytes(text.encode())
    return load_layout(folder / "mine.toml").manifest()


def check_edited(folder, old, new):
    assert old in SOUND
    return lab("layout", "check", written(folder / "mine.toml", SOUND.replace(old, new, 1)))


# The text to replace, its replacement, the line of the mistake, and part of its message.
UNSOUND = [
    ("a[5..7]", "a[4..7]", 8, "occlusion overlaps class in g0.a[4..4]"),
    (CLASS, '"g1.b[0..1] + g1.b[1]"', 7, "class uses g1.b[1..1] twice"),
    (G1, 'g1 = "R8G8B8A8_SRGB"', 10, "normal puts a normal in g1.r, which the sRGB curve bends"),
    (G0, 'g0 = "R8G8B8A8_SNORM"', 7, "class puts packed bits in g0.a, which is SNORM"),
    (G0, 'g0 = "R16G16B16A16_SFLOAT"', 7, "which is SFLOAT"),
    (CLASS, f"{{ at = {CLASS}, decals = true }}", 7, "under blending"),
    (
        '"ambient" }',
        '"ambient", decals = true }',
        8,
        "packed bits of class, occlusion",
    ),
    (G0, 'g0 = { format = "R8G8B8A8_UNORM", resolve = "average" }', 3, "packed bits of class"),
    ('last_read = "ambient"', 'last_read = "main_light"', 8, "occlusion is read after its life"),
    (NORMAL, f'{{ at = {NORMAL}, last_read = "ambient" }}', 10, "main_light needs normal"),
    (NORMAL, f'{{ at = {NORMAL}, last_read = "after" }}', 10, "but g1 is discarded"),
    (G1, 'g1 = { format = "R8G8B8A8_UNORM", stored = true }', 4, "g1 is stored, but none"),
    (NORMAL, '"g1.rgb"', 10, "has 3 components, and octahedral takes 2"),
    ("g0.rgb", "g0.rg", 6, "needs three components"),
    (CLASS, '"g0.a[5..7] + g1.b"', 7, "at most 8 bits"),
    (G1, 'g1 = "R32G32B32A32_UINT"', 10, "packs 32 bits; the most for octahedral is 24"),
    (NORMAL, f'{{ at = {NORMAL}, written = "ambient" }}', 10, "only the role shadow"),
    ('written = "ambient"', 'written = "ambient", decals = true', 9, "after the decals"),
    ('"Hair"]', '"Hair", "2", "3", "4", "5", "6", "7", "8"]', 1, "9 classes, but class holds 8"),
    ("Hair =", "9 =", 15, "has a role for class 9"),
    ("[fields.shared]", 'anisotropy = "g1.b"\n[fields.shared]', 12, "anisotropy in class 1"),
    ("class_roles", 'encoding = "flags"\nclass_roles', 16, "only as one component"),
    ("normal =", "nromal =", 10, "no field has the role normal; did you mean 'normal'?"),
    ("normal =", "Normals =", 10, 'give it role = "normal" or role = "none"'),
    ("albedo =", "albdeo =", 6, "did you mean 'albedo'?"),
    (f"normal = {NORMAL}", f'n = {{ at = {NORMAL}, encoding = "octahedral" }}', 10, "but no role"),
]
MALFORMED = [
    ("classes", "clases", 1, "unknown key 'clases'; did you mean 'classes'?"),
    ("class_roles", "class_role", 15, "did you mean 'class_roles'?"),
    ("decals", "Decals", 6, "did you mean 'decals'?"),
    (G1, 'g1 = "R8G8B8A8_UNROM"', 4, "did you mean 'R8G8B8A8_UNORM'?"),
    (G1, 'g1 = "R8G8_UNORM"', 12, "g1 is R8G8_UNORM, which has no channel a"),
    ("a[5..7]", "a[5..8]", 7, "g0.a has bits 0..7, so no bit 8"),
    ("a[5..7]", "a[5-7]", 7, "cannot read 'g0.a[5-7]'"),
    (NORMAL, '"gg1.rg"', 10, "no attachment 'gg1'; did you mean 'g1'?"),
    ("Hair =", "Hare =", 15, "there is no class 'Hare'"),
    ('at = "g0.rgb", ', "", 6, "fields.albedo.at is missing"),
    ("decals = true", 'decals = "yes"', 6, "valid boolean"),
    ("normal =", '"my normal" =', 10, "a name is letters and digits"),
    ('"Hair"]', '"Hair", "LIT"]', 1, "'LIT' twice"),
    ("classes", "samples = [1, 3]\nclasses", 1, "3 is not a sample count"),
    ("classes", 'extends = "mine.toml"\nclasses', 1, "extends itself"),
    ("classes", '\nextends = "gone.toml"\nclasses', 2, "there is no file"),
    ("classes", 'engine = { source = "gone.glsl", pack = "p" }\nclasses', 1, "there is no file"),
]


@pytest.mark.parametrize(
    ("exit_code", "old", "new", "line", "message"),
    [(1, *row) for row in UNSOUND] + [(2, *row) for row in MALFORMED],
)
def test_a_mistake_is_named_with_its_line(tmp_path, exit_code, old, new, line, message):
    result = check_edited(tmp_path, old, new)
    assert result.exit_code == exit_code
    here = [text for text in result.stderr.splitlines() if f"mine.toml:{line}: " in text]
    assert any(message in text for text in here), result.stderr


@pytest.mark.parametrize(
    ("fields", "roles"),
    [
        ("normals = { at = 'g.rg', encoding = 'octahedral', role = 'none' }", [None]),
        ("normals = { at = 'g.rg', role = 'normal' }", ["normal"]),
        ("normal = 'g.rg'\nnormal2 = { at = 'g.ba', encoding = 'octahedral' }", ["normal", None]),
        ("tangent = { at = 'g.rg', encoding = 'octahedral' }", [None]),
        ("flags = 'g.r'\nshared = 'g.g'", [None, None]),
    ],
)
def test_a_field_that_is_not_a_misspelt_role_loads(tmp_path, fields, roles):
    manifest = manifest_of(tmp_path, f"attachments.g = 'R8G8B8A8_UNORM'\n[fields]\n{fields}")
    assert [field["role"] for field in manifest["fields"]] == roles


def test_a_mistake_is_placed_in_the_file_that_has_it(tmp_path):
    written(tmp_path / "base.toml", SOUND.replace("rgb", "rgx"))
    child = "extends = 'base.toml'\n\n\nfields.class = 'g0.a[9]'\n"
    said = lab("layout", "check", written(tmp_path / "child.toml", child)).stderr
    assert "base.toml:6: albedo" in said
    assert "child.toml:4: class" in said


def test_packed_bits_are_refused_in_srgb_colour_but_not_in_its_alpha(tmp_path):
    layout = "attachments.g = 'R8G8B8A8_SRGB'\nfields.class = 'g.{}[0..2]'\n"
    assert manifest_of(tmp_path, layout.format("a"))
    with pytest.raises(InputError, match=r"toml:2: class puts packed bits in g\.b, which the sRGB"):
        manifest_of(tmp_path, layout.format("b"))


def test_a_normal_may_not_be_rewritten_in_part(tmp_path):
    text = """attachments.g = 'R8G8B8A8_UNORM'
fields.normal.at = ['g.r + g.b[0..3]', 'g.g']
fields.shadow = { at = 'g.b[4..7]', written = 'ambient' }"""
    assert manifest_of(tmp_path, text.replace("g.b[4..7]", "g.a[4..7]"))
    with pytest.raises(
        InputError, match=r"toml:2: normal .* g\.b, which ambient rewrites, .* g\.r"
    ):
        manifest_of(tmp_path, text)


def test_decals_that_fetch_may_change_packed_bits(tmp_path):
    text = "decal_method = 'fetch'\n" + SOUND.replace(CLASS, f"{{ at = {CLASS}, decals = true }}")
    assert manifest_of(tmp_path, text)["fields"][1]["decals"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "attachments is missing"),
        (b"a = [1,\nb = 2", "line 2"),
        (SOUND.encode("utf-16"), "save it as UTF-8"),
        (b"#" * 70_000, "at most 64 KiB"),
        (b"a = " + b"[" * 20_000, "nested too deeply"),
        (b"engine.defines.A" + b".a" * 990 + b" = 1", "nested too deeply"),
        (b"samples = " + b"9" * 5000, "a number that is too long"),
        (b"samples = 0x" + b"f" * 5000, "a number that is too long"),
    ],
    ids=["empty", "syntax", "utf16", "large", "deep", "deep key", "long", "long hex"],
)
def test_an_unreadable_file_gets_its_cause(tmp_path, data, message):
    (tmp_path / "bad.toml").write_bytes(data)
    result = lab("layout", "check", tmp_path / "bad.toml")
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_control_characters_do_not_reach_the_terminal(tmp_path):
    text = SOUND.replace('"Hair"]', '"Ha\\u001b[2Jir"]').replace("Hair =", "1 =")
    result = lab("layout", "check", written(tmp_path / "mine.toml", text))
    assert "anisotropy (Ha\\x1b[2Jir)" in result.stdout


@pytest.mark.parametrize(
    "respelt",
    [
        "\ufeff" + SOUND.replace("\n", "\r\n\r\n"),
        SOUND.replace("R8G8B8A8_UNORM", "vk_format_r8g8b8a8_Unorm"),
        SOUND.replace('"ambient"', '"AMBIENT"').replace("Hair =", "hair ="),
        SOUND.replace("g0.a[5..7]", " G0.A [ 7 .. 5 ] "),
        "# A comment.\nsamples = [1, 1]\nprecisions = 'highp'\n" + SOUND,
    ],
    ids=["windows", "format", "words", "range", "defaults"],
)
def test_spelling_changes_neither_meaning_nor_hash(tmp_path, respelt):
    assert manifest_of(tmp_path, respelt) == manifest_of(tmp_path, SOUND)


def test_the_hash_follows_the_meaning(tmp_path):
    moved = SOUND.replace("g1.rg", "g1.gr")
    assert manifest_of(tmp_path, moved)["hash"] != manifest_of(tmp_path, SOUND)["hash"]


def test_compact_means_what_the_suite_expects():
    layout = load_layout(LAYOUTS / "compact.toml")
    fields = {field.name: field for field in layout.fields}
    assert fields["class"].components == ((Slice(0, 3, 5, 3),),)
    assert fields["occlusion"].components == fields["shadow"].components == ((Slice(0, 3, 0, 5),),)
    assert [fields["shared"].role_for(class_id) for class_id in range(7)] == [
        *("metallic", None, "translucency", "metallic", "metallic", "anisotropy", None)
    ]


def test_a_component_runs_across_channels_from_its_low_bits():
    x, y = load_layout(LAYOUTS / "urp.toml").field_with_role("normal").components
    assert x == (Slice(2, 0, 0, 8), Slice(2, 2, 0, 4))
    assert y == (Slice(2, 1, 0, 8), Slice(2, 2, 4, 4))


def test_an_integer_runs_across_the_channels_that_it_names(tmp_path):
    text = "attachments.g = 'R8G8_UINT'\nfields.id = { at = 'g.gr', encoding = 'integer' }"
    [component] = manifest_of(tmp_path, text)["fields"][0]["components"]
    assert [(part["channel"], part["bits"]) for part in component] == [(1, 8), (0, 8)]


def test_random_layouts_are_sound(tmp_path):
    hashes = {manifest_of(tmp_path, random_layout(seed))["hash"] for seed in range(200)}
    assert len(hashes) == 200


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    line=st.integers(0, SOUND.count("\n") - 1),
    value=st.recursive(
        st.one_of(st.integers(-1, 9), st.booleans(), st.text("g01.rgba[]+ ", max_size=12)),
        lambda values: st.lists(values, max_size=5),
        max_leaves=6,
    ),
)
def test_any_value_gives_a_layout_or_a_message(tmp_path_factory, line, value):
    lines = SOUND.splitlines()
    lines[line] = f"{lines[line].partition('=')[0]} = {json.dumps(value)}"
    try:
        assert manifest_of(tmp_path_factory.getbasetemp(), "\n".join(lines))["fields"]
    except InputError as error:
        assert all("mine.toml:" in text for text in str(error).splitlines())


def test_the_sizes_of_formats_are_those_of_the_registry():
    registry = ElementTree.parse(VULKAN / "share/vulkan/registry/vk.xml")
    bits = {
        entry.get("name").removeprefix("VK_FORMAT_"): {
            component.get("name"): component.get("bits") for component in entry.iter("component")
        }
        for entry in registry.iterfind("formats/format")
    }
    for name, texel in COLOUR_FORMATS.items():
        assert texel.widths == tuple(int(bits[name][c]) for c in "RGBA" if c in bits[name])
    for name, size in DEPTH_BITS.items():
        assert size == sum(map(int, bits[name].values()))
