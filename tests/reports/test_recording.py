"""Ways of recording, and runs under `--recording`."""

import json
import re

from jsonschema import Draft202012Validator
from machine import ROOT, results_in, tileproof
from reports.fleets import fleet
from reports.folders import (
    FAIL,
    PARITY,
    again,
    cause,
    cut_off,
    explained,
    failures,
    gate,
    only,
    report,
    results,
    sections,
    shard,
    write,
)
from tileproof_report.advice import advise
from tileproof_report.features import NEEDS
from tileproof_report.record import load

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


def test_fleet_json_defines_each_kind_of_way():
    kinds = re.findall(r'visit\("(\w+)", &Ways', (ROOT / "harness/plan/ways.h").read_text())
    assert [f"recorded.{kind}" for kind in kinds] == [n for n in NEEDS if "recorded." in n]


def test_the_manual_lists_each_way_with_its_digit():
    rows = re.findall(r"^\| (\d) \| `(\w+)` \|", (ROOT / "docs/recording.md").read_text(), re.M)
    assert rows == [(str(digit), word) for kind in KINDS for digit, word in enumerate(kind)]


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


def test_a_failure_in_other_ways_alone_counts(tmp_path):
    broken = recorded(results(failing=lambda traits: True), "secondary")
    found = cause(failures(broken), "recorded.buffers", values={"recorded.buffers": ["secondary"]})
    advice = advise(merged(tmp_path, results(), explained(broken, found)))
    assert advice.avoid[0].features == {"recorded.buffers": {"recorded.buffers": ["secondary"]}}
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
