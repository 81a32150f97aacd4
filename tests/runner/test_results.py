"""What a run records and prints."""

import json
import os
import pty
import re
import subprocess

import jsonschema
import pytest

HOSTILE = '<b>"it\'s"\n\x1b[2J\x9b\ufffd [  FAILED  ] \xe9'
CONTROL_CHARACTER = "[\x00-\x09\x0b-\x1f\x7f-\x9f\udc80-\udcff]"  # Or a byte that is not UTF-8.


@pytest.mark.parametrize(
    ("steps", "code", "verdict"),
    [
        (["pass", "warn", "skip"], 0, "PASS: nothing failing in 2 cases checked"),
        (["pass", "fail", "skip"], 1, "FAIL: 1 failing of 2 cases checked"),
        (["skip", "skip"], 3, "NOTHING CHECKED: every case was skipped"),
    ],
)
def test_verdict_and_exit_code(scripted, steps, code, verdict):
    scripted.script({f"A.c{i}/subpass": step for i, step in enumerate(steps)})
    process = scripted.run()
    assert (process.returncode, process.stdout.splitlines()[-1]) == (code, verdict)
    assert process.stderr == ""
    assert scripted.statuses() == steps
    assert scripted.results()["complete"]
    assert not (scripted.out / "results.journal").exists()


def test_a_failure_keeps_its_evidence(scripted, schema):
    scripted.script({"A.a/subpass": "fail", "A.b/subpass": "picture"})
    scripted.run()
    failed, passed = scripted.cases().values()
    assert (failed["basis"], failed["attempts"], failed["failed_attempts"]) == ("spec", 2, 2)
    assert failed["rule"].startswith("Blending")
    assert failed["traits"]["samples"] == "4x"
    assert failed["traits"]["path"] == "subpass"
    assert (set(failed["images"]), set(passed["images"])) == ({"expected", "actual"}, {"sphere"})
    for path in [*failed["images"].values(), *passed["images"].values()]:
        assert (scripted.out / path).read_bytes().startswith(b"\x89PNG")
    window = json.loads((scripted.out / failed["values"]).read_text())
    jsonschema.validate(window, schema["$defs"]["value_window"])
    assert window["lanes"] == [
        {"name": "class", "labels": ["Lit"], "expected": [0, None], "actual": [1, 0.5]}
    ]
    assert not {"reproduce", "frame", "blame"} & set(passed)


def test_the_schema_describes_every_member(scripted, schema):
    steps = "fail", "lost", "no_format", "low_limit"
    cases = {f"Decal.{step}/subpass": step for step in steps}
    scripted.script({"open": "turnip", "close": "segv"} | cases)
    scripted.run("--shard", "1/1")
    results = scripted.results()
    parts = {
        "device": [results["device"]],
        "run": [results["run"]],
        "case": results["cases"],
        "lack": [case["lacks"] for case in results["cases"][2:]],
    }
    assert set(results) == set(schema["properties"]) - {"dry_run", "halfway", "explored"}
    for name, objects in parts.items():
        described = set(schema["$defs"][name]["properties"])
        assert described - {"images_omitted", "unloaded_drivers", "function"} == set().union(
            *objects
        )


@pytest.mark.parametrize(
    "damage",
    [
        lambda failed, _: failed.update(status="fine"),
        lambda failed, _: failed.update(blame="nobody"),
        lambda failed, _: failed.pop("blame"),
        lambda _, skipped: skipped.pop("lacks"),
    ],
)
def test_the_schema_refuses_a_case_that_lacks_its_data(scripted, schema, damage):
    scripted.script({"A.a/subpass": "fail", "A.b/subpass": "skip"})
    scripted.run()
    results = scripted.results()
    damage(*results["cases"])
    assert not jsonschema.Draft202012Validator(schema).is_valid(results)


def test_a_shell_script_can_read_the_file_by_lines(scripted):
    scripted.script({"A.a/subpass": "fail+hostile", "A.b/subpass": "pass", "A.c/subpass": "pass"})
    scripted.run("--fail-fast")
    lines = (scripted.out / "results.json").read_text(encoding="ascii").splitlines()
    assert lines[-4:-2] == ['"not_run": ["A.b/subpass","A.c/subpass"],', '"cases": [']
    assert lines[-2].startswith('{"name":"A.a/subpass","status":"fail",')
    assert [json.loads(lines[-2])] == scripted.results()["cases"]


def test_pictures_of_failures_are_bounded_for_each_group(scripted):
    scripted.script(
        {f"A.c{i}/subpass": "fail+big fail" for i in range(7)} | {"B.a/subpass": "fail"}
    )
    scripted.run()
    cases = scripted.results()["cases"]
    assert [bool(case["images"]) for case in cases] == [True] * 6 + [False, True]
    assert ["images_omitted" in case for case in cases] == [False] * 6 + [True, False]
    assert [scripted.frame_of(case)["case"] for case in cases] == scripted.names


def test_cases_run_side_by_side_and_are_listed_in_suite_order(scripted):
    # The first can end only by a timeout, and by then all the others are done.
    scripted.script({"A.z/subpass": "hang pass"} | {f"A.c{i}/subpass": "pass" for i in range(30)})
    scripted.run("--timeout", 0.5, jobs=4)
    assert list(scripted.cases()) == scripted.names
    counters = [scripted.folder / f"script.{i}" for i in (0, 30)]
    assert counters[0].stat().st_mtime > counters[1].stat().st_mtime


def test_costs_add_up_over_workers(scripted):
    scripted.script(
        {"A.a/subpass": "sleep50", "A.b/subpass": "sleep100+lost", "A.c/subpass": "sleep50"}
    )
    scripted.run()
    results = scripted.results()
    run = results["run"]
    assert run["seconds"] >= run["phases"]["compile"]["seconds"] >= 0.1
    assert results["cases"][0]["seconds"] >= 0.05
    assert run["cpu_seconds"] > 0
    assert run["peak_memory_bytes"] > 1 << 20


def test_hostile_text_stays_text(scripted):
    scripted.script(
        {"open": "hostile", "devices": "hostile", "A.a/subpass": "chatter+fail+hostile"}
    )
    process = scripted.run()
    results = scripted.results()
    (case,) = results["cases"]
    assert results["device"]["name"] == case["message"] == HOSTILE
    assert case["metrics"] == {
        "nan": None,
        "list": [1, 0.25, None],
        "word": HOSTILE,
        "words": ["a", "b"],
    }
    assert "half a line" in process.stderr
    for shown in process.stdout, process.stderr, scripted("devices").stdout:
        assert "\\x1b[2J\\x9b" in shown
        assert not re.search(CONTROL_CHARACTER, shown)
    assert not re.search(CONTROL_CHARACTER, scripted("devices", "--json").stdout)


def test_the_reproduce_command_runs_that_case_alone(scripted, read_results):
    scripted.script({"A.a/subpass": "fail", "A.b/subpass": "fail"})
    (scripted.folder / "my layout").write_text("1234")
    fault = "it's $(false) `false` *"
    options = "--validate", "--device", "0", "--layout", "my layout"
    first = scripted.run(*options, variables={"TILEPROOF_FAULT": fault, "VK_DRIVER_FILES": "a b"})
    assert first.stdout.splitlines()[-1].startswith("FAIL (simulated)")
    command = scripted.cases()["A.b/subpass"]["reproduce"]
    assert command in first.stdout
    assert "VK_DRIVER_FILES='a b' " in command

    for _ in range(2):
        shell = ["sh", "-c", command]
        again = subprocess.run(shell, cwd=scripted.folder, env=scripted.environment, check=False)
        assert again.returncode == 1
    results = read_results(scripted.folder / "results-repro")
    assert [case["name"] for case in results["cases"]] == ["A.b/subpass"]
    assert results["device"] == scripted.results()["device"]
    assert results["device"]["simulation"] == fault
    assert results["suite"]["layout"] == {"name": "own", "hash": "1234"}


def test_the_summary_fits_a_screen_and_shows_each_group(scripted):
    scripted.script({f"A.c{i}/subpass": "fail" for i in range(40)} | {"B.a/subpass": "fail"})
    lines = scripted.run().stdout.splitlines()
    assert len(lines) <= 24
    assert "... and 37 more" in lines
    assert lines[lines.index("fail (spec): B.a/subpass") + 1 :][:2] == [
        "  class changed at 3 pixels",
        f"  frame: {scripted.out}/images/B.a.subpass/frame.json",
    ]


def test_progress_shows_on_a_terminal_and_is_erased(scripted):
    screen, terminal = pty.openpty()
    scripted.run(stderr=terminal)
    shown = os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert b"0/1 cases, 0 failing  A.a/subpass" in shown
    assert shown.endswith(b"\r\x1b[K")
