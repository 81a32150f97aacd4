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
RGBA8, SRGB, D16, D32 = "R8G8B8A8_UNORM", "R8G8B8A8_SRGB", "D16_UNORM", "D32_SFLOAT"


def advice_on(folder, content):
    return advise(load(write(folder, content)))


def resolve_bug(**uses):
    content = results(failing=lambda t: {"msaa", "area"} <= t.keys(), needs=["scissor", "msaa"])
    return with_layout(content, **uses)


@pytest.mark.parametrize(
    ("need", "fails", "passes", "uses", "answer"),
    [
        ("msaa", [], [], {}, "no"),
        ("resolve_command", [], [], {}, "no"),
        ("msaa", [], [], {"samples": [1, 4]}, "maybe"),
        ("samples", ["8x"], ["4x"], {"samples": [1, 4]}, "no"),
        ("samples", ["8x"], ["4x"], {"samples": [2, 4]}, "maybe"),
        ("samples", ["2x", "8x"], ["4x"], {"samples": [2]}, "maybe"),
        ("colour_format", [SRGB], [RGBA8], {}, "no"),
        ("colour_format", [SRGB], [RGBA8], {"formats": [RGBA8, SRGB]}, "maybe"),
        ("colour_format", [SRGB], [RGBA8], {"formats": [RGBA8, "R8_UINT"]}, "maybe"),
        ("colour_format", [], [], {}, "maybe"),
        ("depth_format", [D16], [D32], {"depth_formats": [D32]}, "no"),
        ("depth_format", [D16], [], {"depth_formats": [D32]}, "maybe"),
        ("depth_format", [D16], [D32], {}, "maybe"),
        ("precision", [], [], {}, "no"),
        ("precision", [], [], {"precisions": ["highp", "float16"]}, "maybe"),
        ("scissor", [], [], {}, "maybe"),
    ],
)
def test_a_cause_is_ruled_out_only_by_what_passed(tmp_path, need, fails, passes, uses, answer):
    found = cause([RESOLVED], need, values={need: fails}, passing_values={need: passes})
    advice = advice_on(tmp_path, with_layout(explained(results({RESOLVED: FAIL}), found), **uses))
    assert advice.causes[0].touch.answer == answer
    state = "safe" if answer == "no" else "conditional"
    assert (advice.paths["subpass"].state, bool(advice.avoid)) == (state, answer != "no")


def test_a_cause_that_shows_with_the_layout_touches_it_whatever_it_needs(tmp_path):
    content = results({RESOLVED: FAIL, PARITY: FAIL}, needs=["msaa"])
    assert "Touching this layout: 2;" in advice_on(tmp_path, with_layout(content)).summary


@pytest.mark.parametrize(
    ("name", "answer"), [(PARITY, "yes"), (RESOLVED, "maybe"), (PLAIN, "maybe")]
)
def test_without_a_cause_nothing_rules_it_out(tmp_path, name, answer):
    advice = advice_on(tmp_path, with_layout(results({name: FAIL})))
    assert (advice.causes[0].touch.answer, advice.paths["subpass"].state) == (answer, "unsafe")


def test_a_format_must_have_passed_in_every_run(tmp_path):
    for day, passes in enumerate([[], [RGBA8]], 1):
        tried = {"values": {"colour_format": [SRGB]}, "passing_values": {"colour_format": passes}}
        found = cause([RESOLVED], "colour_format", **tried)
        night(tmp_path, day, with_layout(explained(results({RESOLVED: FAIL}), found)))
    assert [each.touch.answer for each in advise(load(tmp_path / "farm")).causes] == ["maybe"]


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
