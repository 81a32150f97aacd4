"""Ways of recording: as causes of failures, and runs under `--recording`."""

import json
import re
from itertools import product

import pytest
from jsonschema import Draft202012Validator
from machine import ROOT, results_in, tileproof
from reports.fleets import fleet
from reports.folders import (
    FAIL,
    PARITY,
    PATHS,
    again,
    case,
    cut_off,
    gate,
    only,
    report,
    results,
    sections,
    shard,
    write,
)
from tileproof_report.advice import advise
from tileproof_report.record import load
from tileproof_report.ways import WAYS

SCHEMA = json.loads((ROOT / "docs/results.schema.json").read_text())
KINDS = [
    re.findall(r"\w+", words)
    for words in re.findall(
        r"TILEPROOF_ENUM\(\w+,([^)]*)\)", (ROOT / "harness/plan/ways.h").read_text()
    )
]


def recorded(content, *ways):
    """As the runner writes that run under `--recording`."""
    copy, suffix = again(content), "_as_" + "_".join(ways)
    copy["run"]["selection"]["recording"] = ways
    copy["suite_cases"] = [name + suffix for name in copy["suite_cases"]]
    for each in copy["cases"]:
        each["name"] += suffix
        each["traits"] |= {f"recorded.{word}": "yes" for word in ways}
    return copy


def merged(folder, *runs):
    for number, content in enumerate(runs):
        write(folder / f"run-{number}", content)
    return load(folder)


def advice_on(folder, variants):
    """Each variant is a name with a place for its path, its traits, and whether it fails."""
    added = {
        (name := pattern.format(path)): case(
            name, traits=traits | {"path": path}, **(FAIL if fails else {})
        )
        for pattern, traits, fails in variants
        for path in PATHS
    }
    return advise(merged(folder, results(added)))


def test_the_reports_know_each_unusual_way_of_the_runners():
    assert list(WAYS) == [word for kind in KINDS for word in kind[1:]]


def test_the_manual_lists_each_way_with_its_digit():
    rows = re.findall(r"^\| (\d) \| `(\w+)` \|", (ROOT / "docs/recording.md").read_text(), re.M)
    assert rows == [(str(digit), word) for kind in KINDS for digit, word in enumerate(kind)]


@pytest.mark.parametrize("broken", [["events"], ["events", "events2"]])
def test_a_way_that_fails_is_a_feature_to_avoid(tmp_path, broken):
    variants = [
        (f"Recording.one_way/{{}}_{word}", {"way": word, f"recorded.{word}": "yes"}, word in broken)
        for word in WAYS
    ]
    advice = advice_on(tmp_path, variants)
    assert advice.verdict == "conditional"
    assert [(each.feature.id, each.when) for each in advice.avoid] == [
        (f"recorded.{word}", frozenset()) for word in broken
    ]
    assert advice.avoid[0].text == "Events"


def test_a_combination_of_ways_is_blamed_on_one_of_them_and_not_on_its_name(tmp_path):
    variants = [
        ("Recording.habits/{}_threaded", {"habits": "threaded", "recorded.threads": "yes"}, True),
        ("Recording.habits/{}_classic", {"habits": "classic", "recorded.copied": "yes"}, False),
        ("Recording.one_way/{}_threads", {"way": "threads", "recorded.threads": "yes"}, False),
    ]
    [cause] = advice_on(tmp_path, variants).causes
    assert cause.title == f"Recording.habits, only with {WAYS['threads']}"


def test_a_kind_of_primitive_that_fails_is_a_feature_to_avoid(tmp_path):
    variants = [
        (f"Geometry.topology/{{}}_{kind}", {"topology": kind}, kind.endswith("restart"))
        for kind in ("strip", "strip_restart", "fan", "fan_restart", "points")
    ]
    [avoid] = advice_on(tmp_path, variants).avoid
    assert avoid.text == "Primitive restart (fan_restart or strip_restart)"


def test_a_run_in_other_ways_does_not_show_a_device_to_be_safe(tmp_path):
    run = write(tmp_path / "farm/run", recorded(results(), "indexed16", "secondary"))
    advice = advise(load(run))
    assert advice.verdict == "unknown"
    assert advice.not_tested[0] == (
        "Each case in its own recording, left out by --recording indexed16,secondary"
    )
    [entry] = fleet(tmp_path)[1]
    assert (entry["complete"], entry["history"]["first_good"]) == (False, None)


def test_a_few_cases_in_other_ways_leave_a_whole_run_whole(tmp_path):
    extra = only(recorded(results(), "secondary"), lambda name: "Parity" in name, filter=["Par*"])
    record = merged(tmp_path, results(), extra)
    assert (record.is_whole, advise(record).verdict) == (True, "safe")
    assert {PARITY, f"{PARITY}_as_secondary"} <= record.cases.keys()


def test_a_failure_in_other_ways_alone_is_put_down_to_them(tmp_path):
    broken = recorded(results(failing=lambda traits: True), "secondary")
    advice = advise(merged(tmp_path, results(), broken))
    assert [each.text for each in advice.avoid] == ["Secondary command buffers"]
    assert advice.verdict == "conditional"


def test_shards_in_different_ways_do_not_complete_each_other(tmp_path):
    record = merged(tmp_path, shard(results(), 1, 2), shard(recorded(results(), "narrow"), 2, 2))
    assert (len(record.rounds), len(record.coverage.missing_shards)) == (2, 2)


def test_a_usual_run_does_not_make_up_for_one_in_other_ways(tmp_path):
    earlier = cut_off(again(recorded(results(), "narrow"), 1))
    assert len(merged(tmp_path, earlier, again(results(), 2)).coverage.unfinished) == 1


def test_the_gate_refuses_runs_that_share_no_recording(tmp_path):
    done = gate(tmp_path, results(), recorded(results(), "sync2"))
    assert done.exit_code == 2
    assert "no --recording, and the candidate with --recording sync2" in done.output


def test_the_gate_compares_runs_in_the_same_ways(tmp_path):
    done = gate(tmp_path, recorded(results(), "sync2"), recorded(results({PARITY: FAIL}), "sync2"))
    assert sections(done) == {"BLOCKS New failures": 1}


def test_an_old_case_in_other_ways_is_no_new_case_of_a_newer_suite(tmp_path):
    extra = only(recorded(results({PARITY: FAIL}), "sync2"), lambda name: PARITY in name)
    for name, content in (("usual", results()), ("extra", extra)):
        content["suite"]["build"] = "newer"
        write(tmp_path / "new" / name, content)
    old = write(tmp_path / "old", results())
    done = report("gate", old, tmp_path / "new", "--allow-different-suite")
    assert sections(done) == {"BLOCKS New failures": 1}


def test_the_runners_own_file_is_read_so(tmp_path):
    tileproof("run", "--out", tmp_path, "--filter", PARITY, "--recording", "Secondary,indexed16")
    Draft202012Validator(SCHEMA).validate(results_in(tmp_path))
    record = load(tmp_path)
    assert list(record.cases) == [f"{PARITY}_as_indexed16_secondary"]
    assert record.runs[0].recording == "indexed16,secondary"
    assert record.coverage.suite == set(tileproof("list").stdout.split())


def test_two_bugs_among_the_combinations_of_one_test_are_told_apart(tmp_path):
    variants = []
    for seed, (draws, state, stencil) in enumerate(
        product(
            ("indexed16", "indirect", "counted"), ("static_state", "mixed_state"), ("yes", "no")
        )
    ):
        traits = {f"recorded.{draws}": "yes", f"recorded.{state}": "yes", "stencil": stencil}
        fails = draws == "indexed16" or (state, stencil) == ("static_state", "yes")
        variants.append((f"Recording.pairs/{{}}_{seed}", traits | {"seed": str(seed)}, fails))
    assert [each.text for each in advice_on(tmp_path, variants).avoid] == [
        "16-bit indices",
        "Pipelines without dynamic state with stencil",
    ]
