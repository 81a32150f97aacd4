"""What blocks a candidate, what is only reported, and what is refused."""

import json
import os
import subprocess
import sys

import pytest
from reports.folders import FAIL, PARITY, again, gate, report, results, sections, shard, write

SKIP = {"status": "skip", "message": "the device lacks it"}
KILLED = {"status": "crash", "blame": "host"}
MERGE = "Merge.gbuffer_pass/subpass_1x"
NEW, WORSE = "BLOCKS New failures", "BLOCKS Known failures that got worse"


def failed(**metrics):
    return FAIL | {"metrics": FAIL["metrics"] | metrics}


@pytest.mark.parametrize(
    ("old", "new", "heading"),
    [
        ({}, FAIL, NEW),
        ({}, {"status": "flake"}, NEW),
        ({}, {"status": "crash"}, NEW),
        ({}, {"status": "timeout"}, NEW),
        (SKIP, FAIL, NEW),
        (None, FAIL, NEW),
        ({}, SKIP, "BLOCKS Passes that became skips"),
        ({"status": "warn"}, SKIP, "BLOCKS Passes that became skips"),
        ({}, None, "BLOCKS Missing cases"),
        (FAIL, None, "BLOCKS Missing cases"),
        (FAIL, {"status": "crash"}, WORSE),
        (FAIL | {"status": "flake"}, FAIL, WORSE),
        (FAIL, failed(bad_pixels=106), WORSE),
        (FAIL, failed(worst_error=4), WORSE),
        (FAIL, failed(worst_error=None), WORSE),
        (failed(banding_scores=[9, 9]), failed(banding_scores=[9, 11]), WORSE),
        (FAIL | {"basis": "contract"}, FAIL, WORSE),
        (FAIL, FAIL | {"rule_id": "blend"}, WORSE),
        (FAIL | {"basis": None, "rule_id": "renders"}, FAIL, WORSE),
        (FAIL, FAIL | {"rule": "In other words."}, "note Known failures, no worse"),
        (FAIL, FAIL, "note Known failures, no worse"),
        (FAIL, failed(bad_pixels=104), "note Known failures, no worse"),
        ({"status": "crash"}, FAIL, NEW),
        ({"status": "crash"}, {"status": "crash"}, "note Known failures, no worse"),
        ({"status": "flake", "rule_id": "renders"}, FAIL | {"status": "flake"}, WORSE),
        (FAIL | {"status": "flake"}, {}, "note Flakes that passed this time"),
        (FAIL | {"status": "flake"}, SKIP, "BLOCKS Passes that became skips"),
        (KILLED, {}, "note Newly passing, not checked in the baseline"),
        (KILLED, KILLED, NEW),
        (KILLED, SKIP, "BLOCKS Passes that became skips"),
        (FAIL, SKIP, "note Known failures that are now skipped"),
        (FAIL, {}, "note Fixes"),
        ({}, {"status": "warn"}, "note New warnings"),
        (SKIP, {}, "note Newly passing, not checked in the baseline"),
        ({}, {"metrics": {"digest": "2"}}, "note Pixels that moved within tolerance"),
    ],
)
def test_each_change_of_a_case(tmp_path, old, new, heading):
    done = gate(tmp_path, results({PARITY: old}), results({PARITY: new}))
    assert sections(done) == {heading: 1}
    assert done.exit_code == heading.startswith("BLOCKS")
    data = json.loads((tmp_path / "new/gate.json").read_text())
    [finding] = data["blocking" if done.exit_code else "reported"]
    assert (data["verdict"], finding["case"]) == (["passed", "blocked"][done.exit_code], PARITY)
    for text in (
        done.output,
        *((tmp_path / "new" / n).read_text() for n in ("gate.html", "gate.md")),
    ):
        assert PARITY in text
        assert heading.split(" ", 1)[1] in text


def test_like_changes_share_a_line_of_markdown(tmp_path):
    gate(tmp_path, results(), results({PARITY: SKIP, "Tile.size/subpass_1x1": SKIP}))
    assert (
        "## Blocks: Passes that became skips (2)\n\n"
        f"- `{PARITY}` and 1 more: pass → skip: the device lacks it\n"
    ) in (tmp_path / "new/gate.md").read_text()


def test_a_driver_passes_against_itself_and_all_outputs_name_the_layout(tmp_path):
    done = gate(tmp_path, results(), results(), "--out", tmp_path / "out")
    assert (done.exit_code, sections(done)) == (0, {})
    layout = results()["suite"]["layout"]
    assert f"compact ({layout['hash'][:12]})" in done.output
    for name in ("gate.html", "gate.md"):
        assert layout["hash"] in (tmp_path / "out" / name).read_text()


def test_a_subpass_that_stops_merging_blocks_even_if_the_case_warned_before(tmp_path):
    def feedback(*statuses):
        names = ["geometry", "decal", "light"]
        metrics = {"merge_subpasses": names, "merge_statuses": ["unspecified", *statuses]}
        return results({MERGE: {"status": "warn", "metrics": metrics}})

    done = gate(tmp_path, feedback("merged", "views"), feedback("insufficient_storage", "merged"))
    assert (done.exit_code, sections(done)) == (1, {"BLOCKS Subpasses that no longer merge": 1})
    assert "decal (insufficient_storage)" in done.output


def test_a_pass_that_forbids_merging_may_stop_merging(tmp_path):
    def feedback(status):
        metrics = {"merge_subpasses": ["a", "b"], "merge_statuses": ["unspecified", status]}
        return results({MERGE: {"metrics": metrics, "traits": {"merging_disallowed": "yes"}}})

    assert gate(tmp_path, feedback("merged"), feedback("disallowed")).exit_code == 0


@pytest.mark.parametrize("role", ["baseline", "candidate"])
def test_an_unfinished_run_blocks(tmp_path, role):
    runs = {"baseline": results(), "candidate": results(), role: results() | {"complete": False}}
    done = gate(tmp_path, **runs)
    assert (done.exit_code, sections(done)) == (1, {"BLOCKS Incomplete runs": 1})
    assert f"run.{role}" in done.output


def test_two_runs_of_only_skips_do_not_pass(tmp_path):
    skips = results({each["name"]: SKIP for each in results()["cases"]})
    assert gate(tmp_path, skips, again(skips)).exit_code == 1


def test_a_candidate_that_never_opened_blocks(tmp_path):
    dead = results() | {"device": None, "cases": [], "complete": False}
    assert gate(tmp_path, results(), dead).exit_code == 1


def test_shards_are_merged_and_a_lost_one_blocks(tmp_path):
    whole = write(tmp_path / "whole", results())
    for index in (1, 2):
        write(tmp_path / "parts" / str(index), shard(results(), index, 3))
    assert report("gate", whole, tmp_path / "parts").exit_code == 1
    for index in (1, 2):
        write(tmp_path / "others" / str(index), shard(results(), index, 3))
    assert report("gate", tmp_path / "others", tmp_path / "parts").exit_code == 1
    write(tmp_path / "parts/3", shard(results(), 3, 3))
    assert report("gate", whole, tmp_path / "parts").exit_code == 0


def test_a_shard_passes_against_the_same_shard_with_a_note(tmp_path):
    done = gate(tmp_path, shard(results(), 1, 2), shard(results(), 1, 2))
    assert done.exit_code == 0
    assert "Both runs are partial" in done.output


def with_suite(**members):
    content = results()
    content["suite"] |= members
    return content


@pytest.mark.parametrize(
    ("candidate", "flag", "named"),
    [
        (results(name="Mali-G52", vendor_id=0x13B5), "--allow-different-gpu", "Mali-G52"),
        (with_suite(build="f00d"), "--allow-different-suite", "f00d"),
        (with_suite(layout={"name": "urp", "hash": "ab"}), "--allow-different-layout", "urp (ab)"),
    ],
    ids=["gpu", "suite", "layout"],
)
def test_unlike_runs_are_refused_unless_asked_for(tmp_path, candidate, flag, named):
    refused = gate(tmp_path, results(), candidate)
    assert refused.exit_code == 2
    assert flag in refused.stderr
    assert named in refused.stderr
    allowed = gate(tmp_path, results(), candidate, flag)
    assert allowed.exit_code == 0
    assert named in allowed.output


def test_the_pixels_of_another_suite_build_are_not_compared(tmp_path):
    candidate = results({PARITY: {"metrics": {"digest": "2"}}})
    candidate["suite"]["build"] = "f00d"
    done = gate(tmp_path, results(), candidate, "--allow-different-suite")
    assert (done.exit_code, sections(done)) == (0, {})


def test_the_reasons_are_printed_even_if_the_pages_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    done = gate(tmp_path, results(), results({PARITY: FAIL}), "--out", tmp_path / "file/out")
    assert (done.exit_code, sections(done)) == (2, {NEW: 1})
    assert "cannot write" in done.stderr


def test_a_terminal_without_unicode_gets_the_reasons_too(tmp_path):
    folders = write(tmp_path / "old", results()), write(tmp_path / "new", results({PARITY: FAIL}))
    command = [sys.executable, "-m", "tileproof_report", "gate", *folders]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "latin-1"}, capture_output=True
    )
    assert (done.returncode, done.stderr) == (1, b"")
    assert b"BLOCKED" in done.stdout
