"""fleet.json's entries, and its schema against the code, the manual and the released IDs."""

import json
import re
from itertools import pairwise

import pytest
from jsonschema import Draft202012Validator
from machine import ROOT
from reports.fleets import SCHEMA, fleet, fleet_json
from reports.folders import FAIL, FORMAT_1, PARITY, cause, explained, failures, results, write
from tileproof_report.features import NEEDS, VALUED_NEEDS
from tileproof_report.fleet.schema import schema

FEATURES = {each["const"]: each["description"] for each in SCHEMA["$defs"]["Feature"]["oneOf"]}
WHEN = SCHEMA["$defs"]["When"]["properties"]
RELEASED_FEATURES = """
    location_map_gaps attachment_remapping overlapping_self_read depth_resolve alpha_to_coverage
    centroid depth_bias reversed_depth integer_resolve render_to_single_sampled
    subpass_after_resolve empty_pass clear_attachments inexact_clear preserved_attachments
    load_store_none render_area unorm16_positions mixed_precision_varyings pack_builtins
    vector_bit_operations bitfield_builtins float_unpacking blit write_masks blended_decals decals
    srgb colour_format depth_format wide_normals msaa half_precision transient depth_read
    depth_output discard stencil self_read merge_feedback sampled_path subpass_merging
    smooth_highlights normal_rounding unorm_packed_bits other"""
RELEASED_KEYS = """
    area aspect attachments blending decal depth depth_format depth_read depth_state discard faces
    format load mode msaa normals obstacle ops precision read render_area resolve samples scene
    self_read size slot split stencil storage subpass targets tests transient unpacking varyings
    view write_mask"""
SRGB, R8 = "R8G8B8A8_SRGB", "R8_UNORM"


def avoid_for(folder, *needs, **members):
    write(folder / "farm", explained(results({PARITY: FAIL}), cause([PARITY], *needs, **members)))
    return fleet(folder)[1][0]["avoid"]


def test_the_committed_schema_is_the_codes():
    Draft202012Validator.check_schema(SCHEMA)
    assert schema() == SCHEMA, (
        "run: python -m tileproof_report.fleet.schema >docs/fleet.schema.json"
    )


def test_every_member_and_feature_is_defined():
    for owner in (SCHEMA, *SCHEMA["$defs"].values()):
        for name, member in owner.get("properties", {}).items():
            assert member.get("description"), name
    assert all(FEATURES.values())
    cases = "".join(file.read_text() for file in ROOT.glob("cases/*"))
    topics = set(re.findall(r'about\("(\w+)"\)', cases))
    assert "msaa" in topics
    assert topics <= FEATURES.keys()


def test_released_ids_stay_defined():
    assert set(RELEASED_FEATURES.split()) <= FEATURES.keys()
    assert set(RELEASED_KEYS.split()) <= WHEN.keys()


def test_every_need_in_the_manual_is_a_feature_and_a_condition(tmp_path):
    table = (ROOT / "docs/causes.md").read_text().partition("## Needs")[2].partition("## Rem")[0]
    named = re.findall(r"`([\w.]+)`", " ".join(re.findall(r"^\| ([^|]*)", table, re.M)))
    assert {re.sub(r"\..*", ".KIND", need) for need in NEEDS} == set(named)

    content = results({f"A.a/subpass_{need}": FAIL for need in NEEDS})
    values = {need: ["x"] for need in VALUED_NEEDS}
    needs = list(NEEDS)
    causes = [
        cause([name], *pair, values=values, remedies=["full_precision", *remedies])
        for name, pair in zip(failures(content), pairwise([*needs, needs[0]]), strict=True)
        for remedies in [[f"without.{need}" for need in pair]]
    ]
    write(tmp_path / "farm", explained(content, *causes))
    entries = fleet(tmp_path)[1][0]["avoid"]
    assert len(entries) == len(NEEDS)
    for each in entries:
        assert each["feature"] != "by_remedy"
        assert len(each["when"]) == 1 + (each["needs"][0] in VALUED_NEEDS)
        assert each["when"].keys() <= WHEN.keys()


@pytest.mark.parametrize(
    ("needs", "members", "entries"),
    [
        ("render_area msaa", {}, {"render_area": {"msaa": ["yes"]}}),
        ("render_area msaa", {"remedies": ["without.msaa"]}, {"msaa": {}}),
        ("render_area msaa", {"remedies": ["without.render_area"]}, {"render_area": {}}),
        ("write_mask depth", {}, {"write_masks": {"depth_attachment": ["yes"]}}),
        ("samples", {"values": {"samples": ["8x"]}}, {"msaa": {"samples": ["8x"]}}),
        ("colour_format", {"values": {"colour_format": [SRGB, "B8G8R8A8_SRGB"]}}, {"srgb": {}}),
        (
            "colour_format",
            {"values": {"colour_format": [SRGB, R8]}},
            {"srgb": {}, "colour_format": {"colour_format": [R8]}},
        ),
        ("colour_format", {}, {"srgb": {}, "colour_format": {}}),
        ("blending colour_format", {}, {"blending": {}}),
        ("depth_format", {}, {"depth_attachment": {}}),
        (
            "precision",
            {"remedies": ["full_precision", "without.precision"]},
            {"half_precision": {}},
        ),
        ("precision", {}, {"half_precision": {}, "int16": {}}),
        ("transient", {"remedies": ["store_attachments"]}, {"by_remedy": {}}),
        ("of_a_later_release", {}, {"by_remedy": {}}),
        ("of_a_later_release msaa", {}, {"msaa": {}}),
        ("msaa", {"remedies": ["path.dynamic"]}, {}),
    ],
)
def test_an_entry_allows_nothing_that_was_not_proved(tmp_path, needs, members, entries):
    avoid = avoid_for(tmp_path, *needs.split(), **members)
    assert {each["feature"]: each["when"] for each in avoid} == entries


def test_an_entry_has_its_causes_words_needs_and_remedies(tmp_path):
    remedies = ["path.dynamic", "static_state", "without.samples"]
    values, paths = {"samples": ["8x"]}, {"sampled": "fail", "dynamic": "pass"}
    [entry] = avoid_for(tmp_path, "samples", values=values, remedies=remedies, paths=paths)
    assert entry == {
        "feature": "msaa",
        "when": values,
        "paths": ["sampled", "subpass"],
        "text": "Samples",
        "remedy": "Try static_state. Or try without.samples.",
        "example": PARITY,
        "needs": ["samples"],
        "values": values,
        "remedies": remedies,
    }


def test_a_released_file_is_valid(tmp_path):
    fleet(tmp_path, FORMAT_1)
    content = fleet_json(tmp_path)
    del content["gpus"]
    for added in ("unfinished", "hosts", "history"):
        del content["devices"][0][added]
    assert Draft202012Validator(SCHEMA).is_valid(content)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [('"msaa"', '"smaa"'), ('"conditional"', '"so so"'), ('"safe_paths"', '"paths_safe"')],
)
def test_a_wrong_file_is_not(tmp_path, right, wrong):
    fleet(tmp_path, write(tmp_path / "run", results(failing=lambda t: "msaa" in t, needs=["msaa"])))
    text = (tmp_path / "out/fleet.json").read_text()
    assert not Draft202012Validator(SCHEMA).is_valid(json.loads(text.replace(right, wrong)))
