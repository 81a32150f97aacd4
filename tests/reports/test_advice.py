"""The four answers, and the causes behind them."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reports.folders import (
    FAIL,
    PARITY,
    PATHS,
    cause,
    explained,
    failures,
    only,
    results,
    shard,
    write,
)
from tileproof_report.advice import advise
from tileproof_report.record import load


@pytest.fixture
def advice_on(tmp_path):
    return lambda content: advise(load(write(tmp_path, content)))


def test_a_clean_run_is_safe_on_the_path_that_keeps_the_gbuffer_on_chip(advice_on):
    advice = advice_on(results())
    assert (advice.verdict, advice.ship.name, advice.avoid) == ("safe", "subpass", [])
    assert advice.paths_that_are("safe") == PATHS
    assert "tile_image: the device lacks this path" in advice.not_tested


def is_msaa(traits):
    return "msaa" in traits


@pytest.mark.parametrize(
    ("remedies", "paths", "states", "ship"),
    [
        (["without.msaa"], {}, ("conditional", "safe", "safe"), "local_read"),
        (["store_attachments"], {}, ("conditional", "safe", "safe"), "local_read"),
        (["path.dynamic"], {"dynamic": "pass"}, ("unsafe", "safe", "safe"), "local_read"),
        ([], {"local_read": "fail"}, ("unsafe", "unsafe", "safe"), "raster_order"),
        (["without.msaa"], dict.fromkeys(PATHS, "fail"), ("conditional",) * 3, "subpass"),
        ([], dict.fromkeys(PATHS, "fail"), ("unsafe",) * 3, None),
    ],
    ids=["without", "keeps", "other path", "small frame", "everywhere", "no remedy"],
)
def test_a_cause_affects_the_paths_of_its_cases_and_its_small_frame(
    advice_on, remedies, paths, states, ship
):
    content = results(failing=lambda t: is_msaa(t) and t["path"] == "subpass")
    found = cause(failures(content), "msaa", remedies=remedies, paths=paths)
    advice = advice_on(explained(content, found))
    assert tuple(advice.paths[n].state for n in ("subpass", "local_read", "dynamic")) == states
    assert (advice.ship and advice.ship.name) == ship
    assert bool(advice.avoid) == (states[0] == "conditional")


def test_failures_with_no_cause_earn_no_workaround_whatever_they_share(advice_on):
    advice = advice_on(results(failing=is_msaa))
    assert (advice.verdict, advice.ship, advice.avoid) == ("unsafe", None, [])
    assert [each.title for each in advice.causes] == [
        "Unexplained: Tile.resolved_area",
        "Unexplained: Msaa.lighting",
        "Unexplained: Reuse.occlusion_becomes_shadow",
    ]
    assert "Unexplained: 25." in advice.summary


def test_one_failure_outside_the_causes_condemns_its_path_and_the_remedy_of_going_there(advice_on):
    content = results({"Tile.size/dynamic_1x1": FAIL, "Msaa.lighting/subpass_4x": FAIL})
    remedies = ["path.dynamic", "path.subpass", "path.sampled", "without.msaa"]
    advice = advice_on(explained(content, cause(failures(content, "Msaa"), remedies=remedies)))
    assert advice.paths_that_are("unsafe") == ["dynamic"]
    assert list(advice.causes[0].remedies) == remedies[2:]


def test_any_number_of_proven_workarounds_leaves_a_path_usable(advice_on):
    needs = ["msaa", "render_area", "discard", "blit", "stencil"]
    content = results(failing=is_msaa)
    names = failures(content)
    causes = (cause(names[5 * index : 5 * index + 5], need) for index, need in enumerate(needs))
    advice = advice_on(explained(content, *causes))
    assert (advice.verdict, len(advice.ship.avoid)) == ("conditional", 5)


def test_an_unexplained_miscompilation_bears_on_every_path_unless_it_was_tried_there(advice_on):
    def with_shader_cases(paths):
        cases = {f"Shader.some/{path}": {"topic": "shader_constructs"} for path in paths}
        cases["Shader.some/subpass"] |= FAIL
        return advice_on(results(cases))

    assert with_shader_cases(["subpass"]).paths_that_are("unsafe") == PATHS
    assert with_shader_cases(PATHS).paths_that_are("unsafe") == ["subpass"]


@pytest.mark.parametrize("group", ["Parity", "RoundTrip"])
def test_no_workaround_saves_a_path_that_never_rendered_a_gbuffer(advice_on, group):
    content = results({"RoundTrip.class_by_mask/subpass": {"metrics": {"stored_bytes": []}}})
    for case in content["cases"]:
        if case["name"].startswith(group):
            metrics = {name: [] for name in case["metrics"] if name == "stored_bytes"}
            case |= FAIL | {"rule_id": "packed_bits", "metrics": metrics}
    advice = advice_on(explained(content, cause(failures(content), "attachment_read")))
    assert [each.text for each in advice.avoid] == ["Attachment_read"]
    assert advice.paths_that_are("unsafe") == PATHS


def test_a_path_with_no_lit_scene_is_not_called_safe(advice_on):
    skips = {name: {"status": "skip"} for name in (PARITY, "Parity.scene/subpass_overlap")}
    assert advice_on(results(skips)).paths["subpass"].state == "partial"


@pytest.mark.parametrize(("status", "said"), [("pass", "merges its"), ("warn", "does not merge")])
def test_the_path_to_ship_says_whether_it_merges_without_msaa(advice_on, status, said):
    other = {"pass": "warn", "warn": "pass"}[status]
    metrics = {"merge_statuses": ["unspecified", "merged"]}
    changes = {
        "A.a/subpass": {"status": other, "traits": {"msaa": "yes"}},
        "A.b/subpass": {"status": other, "traits": {"merging_disallowed": "yes"}},
        "A.c/subpass": {"status": status},
    }
    content = results({name: each | {"metrics": metrics} for name, each in changes.items()})
    assert said in advice_on(content).ship_reason


def test_formats_that_lack_one_use_share_a_line(advice_on):
    skips = {
        f"A.a/subpass_{name}": {
            "status": "skip",
            "lacks": {"kind": "format", "name": name, "use": "8x"},
        }
        for name in ("R8_UNORM", "R8_UINT")
    }
    gaps = advice_on(results(skips)).not_tested
    assert "2 cases: the device cannot use R8_UNORM or R8_UINT for 8x" in gaps


def test_one_flake_condemns_its_path_and_blames_no_feature(advice_on):
    advice = advice_on(results({"Msaa.lighting/subpass_4x": {**FAIL, "status": "flake"}}))
    assert (advice.paths["subpass"].state, advice.avoid) == ("unsafe", [])


def test_a_validation_message_is_not_blamed_on_the_driver(advice_on):
    advice = advice_on(results({PARITY: {**FAIL, "blame": "suite"}}))
    assert "not in the driver" in advice.causes[0].title
    assert advice.paths["subpass"].state == "partial"


def test_a_warning_is_listed_and_the_device_stays_safe(advice_on):
    advice = advice_on(results({"A.b/subpass": {"status": "warn", "rule_id": "half_range"}}))
    assert advice.verdict == "safe"
    assert [each.text for each in advice.warnings] == ["Very smooth highlights"]


def test_a_warning_names_the_option_that_all_its_variants_have(advice_on):
    warning = {"status": "warn", "rule_id": "half_range"}
    advice = advice_on(results({f"Precision.lighting/{path}_mediump": warning for path in PATHS}))
    [entry] = advice.warnings
    assert entry.text == "Very smooth highlights with mediump precision"
    assert entry.features == {"smooth_highlights": {"precision": ["mediump"]}}


def quick():
    return only(results(), lambda name: "Tile" not in name, quick=True)


def only_skips():
    return results({each["name"]: {"status": "skip"} for each in results()["cases"]})


@pytest.mark.parametrize(
    ("content", "gap"),
    [
        (quick(), "30 cases of Tile, left out by --quick"),
        (shard(results(), 1, 2), "No results from 1 shard of 2: 2"),
        (results() | {"complete": False}, "The run did not finish"),
        (only_skips(), "no case was checked"),
    ],
    ids=["quick", "shard", "cut off", "skips"],
)
def test_part_of_the_suite_is_never_called_safe(advice_on, content, gap):
    advice = advice_on(content)
    assert (advice.verdict, advice.ship) == ("unknown", None)
    assert any(gap in each for each in advice.not_tested)


@pytest.mark.parametrize(("blames", "verdict"), [(["driver"], "unsafe"), ([], "unknown")])
def test_a_device_that_never_opened_is_unsafe_only_by_its_drivers_fault(advice_on, blames, verdict):
    cases = [{"name": PARITY, "status": "crash", "blame": blame} for blame in blames]
    advice = advice_on(results() | {"device": None, "cases": cases, "complete": False})
    assert (advice.verdict, advice.ship) == (verdict, None)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 10**6), rate=st.sampled_from([0.02, 0.1, 0.5, 0.9]))
def test_each_failure_is_under_one_heading_and_no_path_is_offered_without_a_remedy(
    tmp_path_factory, seed, rate
):
    dice = random.Random(seed)
    content = results(failing=lambda traits: dice.random() < rate)
    names = failures(content)
    fates = {
        name: dice.choices(("mended", "lasting", "unexplained"), (20, 1, 1))[0] for name in names
    }
    mended, lasting = ([n for n in names if fates[n] == fate] for fate in ("mended", "lasting"))
    content = explained(content, cause(mended, "msaa"), cause(lasting, "blit", remedies=[]))
    record = load(write(tmp_path_factory.getbasetemp() / "random", content))
    advice = advise(record)
    assert sorted(case.name for each in advice.causes for case in each.cases) == sorted(names)
    for name, fate in fates.items():
        path = advice.paths[record.cases[name].path]
        assert path.state == "unsafe" or (path.state, fate) == ("conditional", "mended")
        assert fate != "mended" or path.avoid
