"""Which of the driver's failures count against a user's layout."""

import json

import pytest
from reports.fleets import fleet, index, measurement, night
from reports.folders import (
    FAIL,
    PARITY,
    cause,
    explained,
    gate,
    only,
    report,
    results,
    stored_results,
    with_layout,
    write,
)
from tileproof_report.advice import advise
from tileproof_report.record import load

PLAIN = "Tile.size/subpass_1x1"
RESOLVED = "Tile.resolved_area/subpass_offset"
SRGB, D16 = "R8G8B8A8_SRGB", "D16_UNORM"


def advice_on(folder, content):
    return advise(load(write(folder, content)))


def resolve_bug(**uses):
    content = results(failing=lambda t: {"msaa", "area"} <= t.keys(), needs=["scissor", "msaa"])
    return with_layout(content, **uses)


@pytest.mark.parametrize(
    ("need", "values", "uses", "answer"),
    [
        ("msaa", None, {}, "no"),
        ("resolve_command", None, {}, "no"),
        ("msaa", None, {"samples": [1, 4]}, "maybe"),
        ("samples", ["8x"], {"samples": [1, 4]}, "no"),
        ("samples", ["2x", "8x"], {"samples": [2]}, "maybe"),
        ("samples", None, {"samples": [8]}, "maybe"),
        ("colour_format", [SRGB], {}, "no"),
        ("colour_format", [SRGB, "R8_UNORM"], {"formats": [SRGB]}, "maybe"),
        ("colour_format", None, {}, "maybe"),
        ("depth_format", [D16], {"depth_formats": ["D32_SFLOAT"]}, "no"),
        ("depth_format", [D16], {}, "maybe"),
        ("precision", None, {}, "no"),
        ("precision", None, {"precisions": ["highp", "float16"]}, "maybe"),
        ("scissor", None, {}, "maybe"),
    ],
)
def test_a_cause_is_ruled_out_by_its_needs_alone(tmp_path, need, values, uses, answer):
    found = cause([RESOLVED], need, values={need: values} if values else {})
    advice = advice_on(tmp_path, with_layout(explained(results({RESOLVED: FAIL}), found), **uses))
    assert advice.causes[0].touch.answer == answer
    state = "safe" if answer == "no" else "conditional"
    assert (advice.paths["subpass"].state, bool(advice.avoid)) == (state, answer != "no")


def test_a_cause_that_shows_with_the_layout_touches_it_whatever_it_needs(tmp_path):
    content = results({RESOLVED: FAIL, PARITY: FAIL}, needs=["msaa"])
    assert "Touching this layout: 2;" in advice_on(tmp_path, with_layout(content)).summary


@pytest.mark.parametrize(
    ("name", "uses", "answer"),
    [
        (PARITY, {}, "yes"),
        (RESOLVED, {}, "no"),
        (RESOLVED, {"samples": [4]}, "maybe"),
        (PLAIN, {"samples": [4], "formats": [SRGB], "depth_formats": ["D32_SFLOAT"]}, "maybe"),
        ("Precision.lighting/subpass_mediump", {}, "maybe"),
    ],
)
def test_without_a_cause_only_a_sample_count_rules_it_out(tmp_path, name, uses, answer):
    advice = advice_on(tmp_path, with_layout(results({name: FAIL}), **uses))
    assert advice.causes[0].touch.answer == answer
    assert advice.paths["subpass"].state == ("safe" if answer == "no" else "unsafe")


def test_one_test_may_have_failures_of_both_kinds(tmp_path):
    content = results({f"Reuse.occlusion_becomes_shadow/subpass_{n}x": FAIL for n in (1, 4)})
    advice = advice_on(tmp_path, with_layout(content))
    assert [each.touch.answer for each in advice.causes] == ["maybe", "no"]


def test_what_is_ruled_out_is_listed_everywhere_and_leaves_the_layout_safe(tmp_path):
    content = resolve_bug()
    folder = night(tmp_path, 1, content)
    # Measurements do not describe the layout, and still belong to the run.
    write(folder, measurement(results(), 1, wrong=False))
    said = report("html", folder).output
    assert "This layout is safe on this device" in said
    assert "Touching this layout: 0; possibly: 0; ruled out: 15." in said
    assert "Cannot touch this layout: Scissor and MSAA (15 cases). It needs MSAA" in said
    for name in ("report.html", "report.md"):
        assert "Cannot touch this layout" in (folder / name).read_text()
    assert (folder / "junit.xml").read_text().count("Touches the layout: no") == 15

    # Nor does a later, partial build that finds the same take the verdict away.
    night(tmp_path, 2, only(content, RESOLVED.__eq__, filter=[RESOLVED]), build="b")
    [entry] = fleet(tmp_path)[1]
    assert (entry["verdict"], entry["avoid"], entry["unrelated_failures"]) == ("safe", [], 15)
    assert 'title="fails in some uses"' in index(tmp_path)


def test_the_same_bug_counts_against_a_layout_with_msaa(tmp_path):
    advice = advice_on(tmp_path, resolve_bug(samples=[1, 4]))
    assert (advice.verdict, len(advice.avoid)) == ("conditional", 1)


def test_the_gate_blocks_what_is_ruled_out_too(tmp_path):
    assert gate(tmp_path, with_layout(results()), resolve_bug()).exit_code == 1
    [found] = json.loads((tmp_path / "new/gate.json").read_text())["causes"]
    assert found["touches_layout"] == "no"


def layout_only():
    content = with_layout(results())
    content["run"]["selection"]["layout_only"] = True
    return content


def before_users_layout(content):
    content["run"]["selection"] |= {"filter": [], "layout": "mine.bundle"}
    return content | {"cases": [each for each in content["cases"] if each["status"] == "pass"]}


@pytest.mark.parametrize(
    "content",
    [layout_only(), before_users_layout(results()), before_users_layout(stored_results())],
    ids=["--layout-only", "format 2", "format 1"],
)
def test_the_layouts_own_cases_alone_are_never_safe(tmp_path, content):
    advice = advice_on(tmp_path, content)
    assert (advice.verdict, advice.ship) == ("unknown", None)
    assert "Only the layout's own cases ran" in advice.summary
    assert "need no layout" in advice.not_tested[0]
