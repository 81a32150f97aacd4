"""Runs that are cut off, and folders that already hold one."""

import json
import re
import resource
import signal
from pathlib import Path

import pytest

THREE = {"A.a/subpass": "fail+hostile", "A.b/subpass": "hang pass", "A.c/subpass": "pass"}


def heed_signals():
    """Undoes nohup and a shell's `&`, which the runner would respect."""
    for number in signal.SIGINT, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)


def cut_off(scripted, *options, how=signal.SIGKILL):
    process = scripted.run_until("A.b/subpass", *options, preexec_fn=heed_signals)
    process.send_signal(how)
    process.communicate()
    scripted.wait_for_no_process()
    return process


def edit(path, pattern, replacement):
    path.write_text(re.sub(pattern, replacement, path.read_text()))


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_resume_loses_nothing_and_repeats_nothing(scripted, how):
    scripted.script(THREE)
    process = cut_off(scripted, how=how)
    before = scripted.results()
    assert not before["complete"]
    if how != signal.SIGKILL:
        assert (process.returncode, before["run"]["stopped"]) == (3, "interrupted")
        assert before["not_run"] == ["A.b/subpass", "A.c/subpass"]

    assert scripted.run("--resume").returncode == 1
    after = scripted.results()
    assert scripted.statuses() == ["fail", "pass", "pass"]
    assert scripted.attempts("A.a/subpass") == 2
    assert after["run"]["started"] == before["run"]["started"]

    scripted.run("--overwrite")
    fresh = scripted.results()["cases"][0]
    assert after["cases"][0] | {"seconds": 0} == fresh | {"seconds": 0}


def test_results_catch_up_while_a_case_hangs(scripted):
    scripted.script(THREE)
    scripted.run_until("A.b/subpass")
    scripted.wait_until(lambda: scripted.statuses() == ["fail"])


def test_a_torn_journal_loses_only_the_torn_line(scripted):
    scripted.script({"A.x/subpass": "pass", "A.y/subpass": "pass"} | THREE)
    cut_off(scripted)
    journal = scripted.out / "results.journal"
    journal.write_bytes(journal.read_bytes().replace(b'{"name":"A.x', b"\0\0\0")[:-20])
    in_results = set(scripted.cases())
    scripted.run("--resume")
    assert scripted.statuses() == ["pass", "pass", "fail", "pass", "pass"]
    assert scripted.attempts("A.x/subpass") == (1 if "A.x/subpass" in in_results else 2)
    assert scripted.attempts("A.y/subpass") == 1


@pytest.mark.parametrize("restarts", [True, False])
def test_only_a_case_that_takes_the_machine_down_twice_is_blamed(scripted, restarts):
    for _ in range(2):
        scripted.script(THREE)
        cut_off(scripted, "--resume")
        if restarts:
            edit(scripted.out / "results.journal", r"(?m)^boot \S+", "boot earlier")
    scripted.run("--resume")
    assert scripted.statuses() == ["fail", "crash" if restarts else "pass", "pass"]
    if restarts:
        case = scripted.cases()["A.b/subpass"]
        assert (case["blame"], case["rule_id"]) == ("driver", "renders")
        assert (case["traits"]["samples"], scripted.frame_of(case)["frame"]) == ("4x", 0)


def test_two_restarts_in_different_cases_blame_neither(scripted):
    scripted.script({"A.a/subpass": "hang pass", "A.b/subpass": "hang pass"})
    for name in scripted.names:
        process = scripted.run_until(name, "--resume")
        process.kill()
        process.communicate()
        scripted.wait_for_no_process()
        edit(scripted.out / "results.journal", r"(?m)^boot \S+", "boot earlier")
    assert scripted.run("--resume").returncode == 0


def test_a_full_disk_leaves_results_that_open_and_resume(scripted):
    scripted.script({f"A.c{i}/subpass": "pass" for i in range(100)})
    full = scripted.run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)))
    assert full.returncode == 3
    assert "cannot write to" in full.stderr
    assert not scripted.results()["complete"]
    assert {path.name for path in scripted.out.iterdir()} == {"results.json", "results.journal"}

    assert scripted.run("--resume").returncode == 0
    assert scripted.statuses() == ["pass"] * 100
    assert sum(map(scripted.attempts, scripted.names)) <= 101


def test_a_picture_that_does_not_fit_costs_no_verdict(scripted):
    scripted.script({"A.a/subpass": "fail+big"})
    scripted.run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)))
    (case,) = scripted.results()["cases"]
    assert (case["status"], case["images_omitted"]) == ("fail", True)
    assert set(snapshot(scripted.out / "images")) == {
        scripted.out / path for path in [case["frame"], *case["images"].values()]
    }


def test_resume_takes_the_options_of_the_earlier_run(scripted):
    scripted.script(THREE | {"B.a/subpass": "pass"})
    (scripted.folder / "bundle").write_text("1")
    cut_off(scripted, "--filter", "A.*", "--repeat", 3, "--validate", "--layout", "bundle")
    assert scripted.run("--resume").returncode == 1
    assert list(scripted.cases()) == list(THREE)
    assert scripted.attempts("A.c/subpass") == 3


@pytest.mark.parametrize(
    ("device", "options", "words"),
    [
        ("other", [], "device 'Scripted GPU' and cannot go on with 'Other GPU'"),
        ("upgraded", [], "driver 'script 1.0' and cannot go on with 'script 2.0'"),
        ("pass", ["--filter", "A.c/*"], "other cases"),
        ("pass", ["--repeat", 2], "--repeat"),
        ("pass", ["--validate"], "--validate"),
        ("pass", ["--layout", "script"], "layout"),
    ],
)
def test_resume_refuses_a_different_run(scripted, refused, device, options, words):
    scripted.script({"open": f"pass {device}"} | THREE)
    cut_off(scripted)
    before = snapshot(scripted.out)
    refused(scripted.run("--resume", *options), 2, words)
    assert snapshot(scripted.out) == before


@pytest.mark.parametrize(
    ("pattern", "replacement", "words"),
    [
        (r'"build":"\w+"', '"build":"older"', "build older"),
        ('"format": 2', '"format": 3', "format 3"),
        (r'(?s)"not_run".*', "", "cut short"),
        ('"pass"', '"fine"', 'cases[0].status: "fine" is not one of'),
    ],
)
def test_resume_refuses_other_builds_and_damaged_files(
    scripted, refused, pattern, replacement, words
):
    scripted.run()
    edit(scripted.out / "results.json", pattern, replacement)
    refused(scripted.run("--resume"), 2, words)
    assert scripted.run("--overwrite").returncode == 0


def test_members_of_a_later_release_are_ignored(scripted):
    scripted.script({"A.a/subpass": "fail+hostile", "A.b/subpass": "low_limit"})
    scripted.run()
    cases = scripted.results()["cases"]
    edit(scripted.out / "results.json", r'\{"(name|format|started)"', r'{"new":[{}],"\1"')
    assert scripted.run("--resume").returncode == 1
    assert scripted.results()["cases"] == cases


def test_a_run_of_format_1_is_not_resumed_but_is_cleared_away(scripted, refused):
    old = Path(__file__).with_name("format_1.json").read_text()
    for case in json.loads(old)["cases"]:
        for path in filter(None, [*case["images"].values(), case.get("values")]):
            (scripted.out / path).parent.mkdir(parents=True, exist_ok=True)
            (scripted.out / path).touch()
    (scripted.out / "results.json").write_text(old)
    assert len(snapshot(scripted.out)) == 5
    refused(scripted.run("--resume"), 2, "began with build 73c6058080c6eb22")
    assert scripted.run("--overwrite").returncode == 0
    assert list(scripted.out.iterdir()) == [scripted.out / "results.json"]


def test_resuming_a_complete_run_repeats_its_verdict(scripted):
    scripted.script({"A.a/subpass": "fail"})
    assert [scripted.run("--resume").returncode for _ in range(2)] == [1, 1]
    assert scripted.attempts("A.a/subpass") == 2


def test_an_earlier_run_is_replaced_only_on_request(scripted, refused):
    scripted.script({"A.a/subpass": "fail fail pass", "A.b/subpass": "lost lost pass"})
    scripted.run()
    theirs = [scripted.out / name for name in ("notes.txt", "images/holiday.png", "report.html")]
    for path in theirs:
        path.write_text("kept?")
    before = snapshot(scripted.out)
    refused(scripted.run(), 2, "--resume", "--overwrite")
    assert snapshot(scripted.out) == before

    assert scripted.run("--overwrite").returncode == 0
    assert set(snapshot(scripted.out)) == {*theirs, scripted.out / "results.json"}


def test_overwrite_does_not_follow_paths_out_of_the_folder(scripted):
    scripted.script({"A.a/subpass": "fail"})
    scripted.run()
    outside = scripted.folder / "outside.png"
    outside.touch()
    results = scripted.results()
    results["cases"][0]["images"] = {
        "a": "../outside.png",
        "b": "images/A.a.subpass/../../../outside.png",
    }
    results["cases"][0]["frame"] = "../outside.png"
    (scripted.out / "results.json").write_text(json.dumps(results))
    scripted.run("--overwrite")
    assert outside.exists()


def test_two_runs_cannot_share_a_folder(scripted, refused):
    scripted.script(THREE)
    scripted.run_until("A.b/subpass")
    for option in "--resume", "--overwrite":
        refused(scripted.run(option), 2, "another run is writing")
