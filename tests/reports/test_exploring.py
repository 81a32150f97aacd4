"""Runs of `explore`, alone and beside the suite's."""

from xml.etree import ElementTree

import pytest
from reports.fleets import fleet
from reports.folders import (
    FAIL,
    PATHS,
    again,
    case,
    cause,
    explained,
    explored,
    gate,
    report,
    results,
    sections,
    write,
)
from tileproof_report.advice import advise
from tileproof_report.record import load

FRAME = "Explore.frame/subpass_seed_7"
UNCOMPARED = "note Failing random frames that the baseline is not known to pass"


def test_alone_it_is_partial_and_does_not_look_lost(tmp_path):
    run = write(tmp_path / "farm", explored(results()))
    done = report("html", run)
    assert "only random frames ran. No failure in 500 random frames checked." in done.output
    assert ElementTree.parse(run / "junit.xml").getroot().get("errors") == "0"
    [entry] = fleet(tmp_path)[1]
    assert (entry["verdict"], entry["complete"], entry["unfinished"]) == ("unknown", False, False)
    assert entry["paths"]["subpass"] == "partial"


def test_its_shards_stand_beside_a_whole_run_and_their_failures_count(tmp_path):
    write(tmp_path / "suite", again(results(), 1))
    write(tmp_path / "1", again(explored(results(), shard="1/2"), 2))
    assert advise(load(tmp_path)).verdict == "safe"
    assert "Random frames: No results from 1 shard of 2" in advise(load(tmp_path)).not_tested[0]

    second = explored(results(), [case(FRAME, **FAIL)], shard="2/2")
    write(tmp_path / "2", again(explained(second, cause([FRAME], "lines")), 2))
    record = load(tmp_path)
    assert (record.is_whole, len(record.rounds), record.coverage.gaps_in_exploring) == (True, 2, [])
    advice = advise(record)
    assert advice.paths["subpass"].state == "conditional"
    assert "1 of 1,076 cases checked (1,001 random frames among them)" in advice.summary


def test_one_that_was_cut_off_takes_nothing_from_the_suites_run(tmp_path):
    write(tmp_path / "farm/suite", again(results(), 1))
    write(tmp_path / "farm/night", again(explored(results()), 2) | {"complete": False})
    done, [entry] = fleet(tmp_path)
    assert (entry["verdict"], entry["complete"], entry["unfinished"]) == ("safe", True, False)
    assert "Random frames: The run did not finish" in done.stderr


def test_frames_of_one_seed_are_counted_once(tmp_path):
    for number, (seed, passed) in enumerate([(0, 500), (0, 200), (1, 30)]):
        write(tmp_path / str(number), explored(results(), seed=seed, passed=passed))
    assert load(tmp_path).random_frames == 530


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ({}, FAIL, {"BLOCKS New failures": 1}),
        (None, FAIL, {UNCOMPARED: 1}),
        ({"status": "skip"}, FAIL, {UNCOMPARED: 1}),
        (FAIL, FAIL, {"note Known failures, no worse": 1}),
        (FAIL, {}, {"note Fixes": 1}),
        ({}, None, {}),
        (None, {}, {}),
    ],
)
def test_a_random_frame_is_a_new_failure_only_if_the_baseline_passed_it(tmp_path, old, new, found):
    runs = (
        explored(results(), [] if each is None else [case(FRAME, **each)], seed=seed)
        for seed, each in enumerate((old, new))
    )
    done = gate(tmp_path, *runs)
    assert (sections(done), done.exit_code) == (found, int("BLOCKS New failures" in found))


@pytest.mark.parametrize(
    ("old", "paths", "is_new"),
    [
        ({"passed": 600}, ["subpass"], True),
        ({"passed": 501, "skipped": 9}, ["subpass"], True),
        ({"passed": 600, "skipped": 50}, PATHS, True),
        ({"passed": 600, "skipped": 50}, ["subpass"], False),
        ({"passed": 400}, PATHS, False),
        ({"passed": 600, "shard": "1/2"}, PATHS, False),
    ],
)
def test_a_baseline_that_only_counts_its_frames_may_still_have_passed_one(
    tmp_path, old, paths, is_new
):
    runs = (
        explored(results(paths=paths), **old),
        explored(results(), [case(FRAME, **FAIL)], skipped=9),
    )
    found = sections(gate(tmp_path, *runs))
    assert ("BLOCKS New failures" in found, UNCOMPARED in found) == (is_new, not is_new)
    assert ("note Fixes" in sections(gate(tmp_path, *reversed(runs)))) == is_new


def test_the_gate_takes_no_lost_exploring_and_none_in_place_of_the_suite(tmp_path):
    done = gate(tmp_path, explored(results()), explored(results()) | {"complete": False})
    assert sections(done) == {"BLOCKS Incomplete runs": 1}
    done = gate(tmp_path, results(), explored(results()))
    assert (done.exit_code, "random frames alone" in done.output) == (2, True)
