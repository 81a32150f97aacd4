"""The four answers, and the causes behind them."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reports.folders import FAIL, PARITY, PATHS, only, results, shard, write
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
            "traits": {"seed": f"seed_{samples}{area}"}
            | ({"msaa": "yes", "samples": "4x"} if samples else {"msaa": "no", "samples": "1x"})
            | ({"render_area": "yes"} if area else {}),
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


def test_a_miscompilation_bears_on_every_path_unless_it_was_tried_on_others(advice_on):
    def with_shader_cases(paths):
        content = results()
        model = content["cases"][0]
        for path in paths:
            own = {"name": f"Shader.some/{path}", "group": "Shader", "path": path}
            own |= {"topic": "shader_constructs", "traits": model["traits"] | {"path": path}}
            content["cases"].append(model | own | (FAIL if path == "subpass" else {}))
        return advice_on(content)

    alone = with_shader_cases(["subpass"])
    assert (alone.paths_that_are("conditional"), alone.avoid[0].paths) == (PATHS, PATHS)
    assert (alone.verdict, alone.ship.name) == ("conditional", "subpass")
    beside_others = with_shader_cases(PATHS)
    assert (beside_others.ship.name, beside_others.ship.state) == ("local_read", "safe")


def test_crashes_are_traced_to_msaa(advice_on):
    names = ["Msaa.lighting/{}_4x", "Reuse.occlusion_becomes_shadow/{}_4x"]
    crash = {"status": "crash", "basis": None}
    advice = advice_on(results({name.format(path): crash for name in names for path in PATHS}))
    assert [each.feature.id for each in advice.avoid] == ["msaa"]


def test_a_colour_format_is_found_among_those_that_a_frame_uses(advice_on):
    broken = ["R5G6B5_UNORM_PACK16", "R8_UNORM"]
    changes = {
        f"{test}/{path}_{index}": {
            **(FAIL if name in broken else {}),
            "traits": {f"format.{each}": "yes" for each in ("R16G16B16A16_SFLOAT", name)},
        }
        for test in ("A.one", "A.other")
        for path in PATHS
        for index, name in enumerate([*broken, "R32_SFLOAT"])
    }
    advice = advice_on(results(changes))
    assert [cause.exact for cause in advice.causes] == [True]
    assert [each.text for each in advice.avoid] == [f"Colour formats ({' or '.join(broken)})"]


def test_of_two_traits_that_go_together_the_one_to_avoid_is_named(advice_on):
    failure = FAIL | {"traits": {"load_dont_care": "yes", "transient": "yes"}}
    advice = advice_on(results({f"A.{n}/{path}": failure for n in "ab" for path in PATHS}))
    assert [each.text for each in advice.avoid] == ["Transient attachments"]


@pytest.mark.parametrize("group", ["Parity", "RoundTrip"])
def test_no_workaround_saves_a_path_that_never_rendered_a_gbuffer(advice_on, group):
    content = results({"RoundTrip.class_by_mask/subpass": {"metrics": {"stored_bytes": []}}})
    for case in content["cases"]:
        if case["name"].startswith(group):
            metrics = {name: [] for name in case["metrics"] if name == "stored_bytes"}
            case |= FAIL | {"rule_id": "packed_bits", "metrics": metrics}
    advice = advice_on(content)
    assert [each.feature.id for each in advice.avoid] == ["unorm_packed_bits"]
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
            for case in cause.cases:
                formats = {name for name in values if f"format.{name}" in case.traits}
                assert formats if trait == "colour_format" else case.traits[trait] in values
    for case in failing:
        path = advice.paths[case.path]
        avoided = any(case in each.cases for each in path.avoid)
        assert path.state == "unsafe" or (path.state == "conditional" and avoided)
