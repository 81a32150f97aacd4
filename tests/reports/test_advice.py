"""The four answers, and the causes behind them."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reports.folders import FAIL, PARITY, PATHS, results, shard, write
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


@pytest.mark.parametrize(
    ("failing", "causes", "avoid", "verdict", "ship"),
    [
        (lambda t: "msaa" in t, ["Only with MSAA"], ["MSAA"], "conditional", "subpass"),
        (lambda t: t["path"] == "subpass", ["Only on subpass"], [], "some_paths", "local_read"),
        (
            lambda t: "msaa" in t and t["path"] in ("subpass", "local_read"),
            ["Only with MSAA, on subpass and local_read"],
            ["MSAA"],
            "some_paths",
            "raster_order",
        ),
        (
            lambda t: "msaa" in t or t.get("precision") == "mediump",
            ["Only with MSAA", "Only with mediump precision"],
            ["MSAA", "Half precision (mediump)"],
            "conditional",
            "subpass",
        ),
        (
            lambda t: t.get("size") == "15x17",
            ["Tile.size, only with size 15x17"],
            [],
            "unsafe",
            None,
        ),
        (lambda t: True, ["Every case that ran"], [], "unsafe", None),
    ],
    ids=["feature", "path", "both", "two bugs", "no workaround", "everything"],
)
def test_failures_lead_to_a_cause_and_a_way_round(advice_on, failing, causes, avoid, verdict, ship):
    advice = advice_on(results(failing=failing))
    assert [cause.title for cause in advice.causes] == causes
    assert [each.text for each in advice.avoid] == avoid
    assert (advice.verdict, advice.ship and advice.ship.name) == (verdict, ship)


def test_generated_frames_share_a_cause_with_the_written_ones(advice_on):
    generated = {
        f"Tile.generated/{path}_seed_{samples}{area}": {
            **(FAIL if samples and area else {}),
            "metrics": {"options": [f"samples={samples}", f"area={area}"]},
        }
        for path in PATHS
        for samples in (0, 1)
        for area in (0, 1)
    }
    content = results(generated, failing=lambda t: "msaa" in t and t.get("area", "u")[0] in "oc")
    advice = advice_on(content)
    [cause] = advice.causes
    assert (cause.title, cause.exact) == ("Only with MSAA and a partial render area", False)
    assert [each.text for each in advice.avoid] == ["Partial render areas with MSAA"]


def test_crashes_are_traced_to_msaa_by_their_names_alone(advice_on):
    names = ["Msaa.lighting/{}_4x", "Reuse.occlusion_becomes_shadow/{}_4x"]
    crash = {"status": "crash", "traits": {"samples": "4x"}}
    advice = advice_on(results({name.format(path): crash for name in names for path in PATHS}))
    assert [each.feature.id for each in advice.avoid] == ["msaa"]


def test_one_flake_condemns_its_path_and_blames_no_feature(advice_on):
    advice = advice_on(results({"Msaa.lighting/subpass_4x": {**FAIL, "status": "flake"}}))
    assert (advice.paths["subpass"].state, advice.avoid) == ("unsafe", [])


def test_a_validation_message_is_not_blamed_on_the_driver(advice_on):
    advice = advice_on(results({PARITY: {**FAIL, "message": "validation: VUID-1"}}))
    assert "not in the driver" in advice.causes[0].title
    assert advice.paths["subpass"].state == "partial"


def test_a_warning_is_listed_and_the_device_stays_safe(advice_on):
    advice = advice_on(results({"Precision.smooth_highlight/subpass": {"status": "warn"}}))
    assert advice.verdict == "safe"
    assert [each.text for each in advice.warnings] == ["Very smooth highlights"]


def quick():
    content = results()
    content["run"]["selection"]["quick"] = True
    return content


def only_skips():
    return results({each["name"]: {"status": "skip"} for each in results()["cases"]})


@pytest.mark.parametrize(
    ("content", "gap"),
    [
        (quick(), "Cases outside --quick"),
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


def test_a_device_that_never_opened_is_not_safe(advice_on):
    advice = advice_on(results() | {"device": None, "cases": [], "complete": False})
    assert (advice.verdict, advice.ship) == ("unsafe", None)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 10**6), rate=st.sampled_from([0.02, 0.1, 0.5, 0.9]))
def test_each_failure_has_one_true_cause_and_no_safe_path(tmp_path_factory, seed, rate):
    dice = random.Random(seed)
    content = results(failing=lambda traits: dice.random() < rate)
    record = load(write(tmp_path_factory.getbasetemp() / "random", content))
    advice = advise(record)
    failing = [case for case in record.cases.values() if case.failing]
    explained = [case.name for cause in advice.causes for case in cause.cases]
    assert sorted(explained) == sorted(case.name for case in failing)
    for cause in advice.causes:
        for trait, values in cause.condition:
            assert all(case.traits[trait] in values for case in cause.cases)
    for case in failing:
        path = advice.paths[case.path]
        avoided = any(case in each.cases for each in path.avoid)
        assert path.state == "unsafe" or (path.state == "conditional" and avoided)
