"""Tiled and direct rendering, on a scripted device that says that it is Turnip."""

import json
import re
import subprocess

import pytest
from reports.folders import report, sections
from tileproof_report.record import load

BOTH_PASS = {"direct": "pass", "tiled": "pass"}


@pytest.fixture
def turnip(scripted):
    script = scripted.script
    scripted.script = lambda cases: script({"open": "turnip", **cases})
    scripted.opened = lambda: (scripted.folder / "script.opened").read_text().splitlines()
    scripted.script({"A.a/subpass": "pass", "A.b/sampled": "pass"})
    return scripted


def stop_at_attempt(runner, name, attempt=2, kill=False):
    process = runner.start("run", "--out", runner.out, "--jobs", 1)
    runner.wait_until(lambda: runner.attempts(name) >= attempt)
    process.kill() if kill else process.terminate()
    process.communicate()
    runner.wait_for_no_process()


def test_a_default_run_covers_both_and_ends_tiled(turnip):
    done = turnip.run()
    assert (done.returncode, turnip.opened()) == (0, ["sysmem", "gmem"])
    assert "Modes:   direct and tiled\n" in done.stdout
    results = turnip.results()
    assert results["run"]["rendering"] == {"modes": ["direct", "tiled"], "user_settings": {}}
    assert [(case["name"], case["modes"]) for case in results["cases"]] == [
        ("A.a/subpass", BOTH_PASS),
        ("A.b/sampled", BOTH_PASS),
    ]


def test_a_driver_with_no_switch_runs_once(scripted):
    scripted.script({"A.a/subpass": "fail"})
    scripted.run(variables={"TU_DEBUG": "nolrz"})
    (case,) = scripted.results()["cases"]
    assert not {"mode", "modes"} & case.keys()
    assert "rendering" not in scripted.results()["run"]
    assert ("TU_DEBUG" in case["reproduce"], scripted.attempts("A.a/subpass")) == (False, 2)


@pytest.mark.parametrize(
    ("flag", "mode", "other"), [("gmem", "tiled", "direct"), ("sysmem", "direct", "tiled")]
)
@pytest.mark.parametrize(("step", "status"), [("fail", "fail"), ("segv", "crash")])
def test_a_failure_in_one_mode_is_no_flake_and_names_it(turnip, flag, mode, other, step, status):
    turnip.script({"A.a/subpass": f"picture+{flag}:{step}"})
    done = turnip.run(variables={"TU_DEBUG": "nolrz"})
    assert done.returncode == 1
    assert f"{mode} rendering): A.a/subpass" in done.stdout
    (case,) = turnip.results()["cases"]
    assert (case["status"], case["mode"]) == (status, mode)
    assert case["modes"] == {mode: status, other: "pass"}
    assert case["attempts"] == case["failed_attempts"] == 2
    assert re.fullmatch(rf"in {mode} rendering: .* \(in {other} rendering: pass\)", case["message"])
    named = {case["frame"], case.get("values"), *case["images"].values()} - {None}
    assert {str(file.relative_to(turnip.out)) for file in turnip.out.glob("images/*/*")} == named

    assert case["reproduce"].startswith(f"TU_DEBUG=nolrz,{flag} ")
    shell = ["sh", "-c", case["reproduce"]]
    assert subprocess.run(shell, cwd=turnip.folder, env=turnip.environment, check=False).returncode
    (again,) = json.loads((turnip.folder / "results-repro/results.json").read_text())["cases"]
    assert again["modes"] == {mode: status}

    assert report("html", turnip.out).exit_code == 0
    for name in ("report.md", "junit.xml", "report.html"):
        assert f"{mode}: {status}" in (turnip.out / name).read_text()
    assert f", in {mode} rendering alone" in (turnip.out / "report.md").read_text()


@pytest.mark.parametrize(
    ("steps", "status", "mode"),
    [
        ("fail", "fail", "direct"),
        ("fail+gmem:segv", "crash", "tiled"),
        ("fail pass fail", "fail", "tiled"),
        ("fail fail fail pass", "fail", "direct"),
        ("pass fail pass", "flake", "tiled"),
        ("warn pass", "warn", "direct"),
        ("pass warn", "warn", "tiled"),
    ],
)
def test_the_graver_mode_stands_with_its_files(turnip, steps, status, mode):
    turnip.script({"A.a/subpass": steps})
    turnip.run()
    (case,) = turnip.results()["cases"]
    assert (case["status"], case["mode"]) == (status, mode)
    assert bool(case["images"]) == (status in ("fail", "flake"))
    assert all((turnip.out / file).exists() for file in case["images"].values())


@pytest.mark.parametrize(
    ("settings", "modes", "opened"),
    [
        ({"TU_DEBUG": "gmem"}, ["tiled"], ["gmem"]),
        ({"TU_DEBUG": "nolrz sysmem"}, ["direct"], ["nolrz sysmem"]),
        ({"TU_DEBUG": "gmem,sysmem"}, ["direct"], ["gmem,sysmem"]),
        ({"TU_AUTOTUNE_ALGO": "profiled"}, [], [""]),
        (
            {"TU_DEBUG": "log_skip_gmem_ops"},
            ["direct", "tiled"],
            ["log_skip_gmem_ops,sysmem", "log_skip_gmem_ops,gmem"],
        ),
    ],
)
def test_the_users_setting_wins_and_is_recorded(turnip, settings, modes, opened):
    assert turnip.run(variables=settings).returncode == 0
    assert turnip.opened() == opened
    assert turnip.results()["run"]["rendering"] == {"modes": modes, "user_settings": settings}
    report("html", turnip.out)
    text = (turnip.out / "report.md").read_text()
    assert ("rendering, left out by TU_" in text) == (len(modes) < 2)


def test_an_android_property_is_the_users_setting_too(turnip):
    source = """
        #include <string.h>
        const void* __system_property_find(const char* name) {
          return strcmp(name, "debug.mesa.tu.debug") ? 0 : "gmem";
        }
        void __system_property_read_callback(const char* value,
            void (*receive)(void*, const char*, const char*, unsigned), void* to) {
          receive(to, "", value, 0);
        }"""
    library = turnip.folder / "properties.so"
    compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(compiler, input=source, text=True, check=True)
    turnip.run(variables={"LD_PRELOAD": str(library)})
    assert (turnip.results()["run"]["rendering"]["modes"], turnip.opened()) == (["tiled"], [""])


@pytest.mark.parametrize("kill", [False, True])
def test_a_resumed_run_goes_on_in_the_mode_that_it_was_in(turnip, refused, kill):
    turnip.script(
        {
            "A.a/subpass": "pass",
            "A.b/subpass": "pass hang pass",
            "A.c/subpass": "sysmem:fail",
            "A.d/subpass": "pass",
        }
    )
    stop_at_attempt(turnip, "A.b/subpass", kill=kill)
    if not kill:
        results = turnip.results()
        halfway = [case["name"] for case in results["halfway"]]
        assert results["not_run"] == halfway == ["A.b/subpass", "A.d/subpass"]
        assert turnip.cases()["A.c/subpass"]["modes"] == {"direct": "fail"}
    refused(turnip.run("--resume", variables={"TU_DEBUG": "sysmem"}), 2, "TU_DEBUG=sysmem")
    assert turnip.run("--resume").returncode == 1
    assert [turnip.attempts(name) for name in turnip.names[1:]] == [2, 3, 3, 2]
    assert turnip.opened()[-1] == "gmem"
    assert all(len(case["modes"]) == 2 for case in turnip.results()["cases"])
    assert "halfway" not in turnip.results()


def test_overwrite_removes_the_pictures_of_a_case_that_was_halfway(turnip):
    turnip.script({"A.a/subpass": "picture hang"})
    stop_at_attempt(turnip, "A.a/subpass")
    assert (turnip.out / "images").exists()
    turnip.script({"A.a/subpass": "pass"})
    assert turnip.run("--overwrite").returncode == 0
    assert not (turnip.out / "images").exists()


def test_a_case_that_takes_the_machine_down_is_blamed_in_that_mode(turnip):
    turnip.script({"A.a/subpass": "pass", "A.b/subpass": "gmem:hang"})
    for attempts in (2, 3):
        process = turnip.start("run", "--out", turnip.out, "--jobs", 1, "--resume")
        turnip.wait_until(lambda attempts=attempts: turnip.attempts("A.b/subpass") == attempts)
        process.kill()
        process.communicate()
        turnip.wait_for_no_process()
        journal = turnip.out / "results.journal"
        journal.write_text(re.sub(r"(?m)^boot \S+", "boot earlier", journal.read_text()))
    assert turnip.run("--resume").returncode == 1
    assert turnip.cases()["A.b/subpass"]["modes"] == {"direct": "pass", "tiled": "crash"}


@pytest.mark.parametrize(
    ("options", "attempts"),
    [("--repeat 3", [6, 6]), ("--shard 2/2", [0, 2]), ("--quick", [2, 0])],
)
def test_options_apply_in_each_mode(turnip, options, attempts):
    assert turnip.run(*options.split()).returncode == 0
    assert [turnip.attempts(name) for name in turnip.names[1:]] == attempts


def test_a_saved_frame_runs_in_both(turnip):
    turnip.script({"Frame.file/subpass": "gmem:fail"})
    (turnip.folder / "frame.json").write_text("{}")
    assert turnip.run("--frame", "frame.json").returncode == 1
    assert turnip.cases()["Frame.file/subpass"]["modes"] == {"direct": "pass", "tiled": "fail"}


@pytest.mark.parametrize(("flag", "opened"), [("sysmem", 1), ("gmem", 2)])
def test_fail_fast_stops_in_either_mode(turnip, flag, opened):
    turnip.script({"A.a/subpass": f"{flag}:fail", "A.b/subpass": "pass"})
    assert turnip.run("--fail-fast").returncode == 1
    assert (len(turnip.opened()), turnip.results()["not_run"]) == (opened, ["A.b/subpass"])


def test_a_device_that_will_not_open_tiled_is_no_pass(turnip):
    turnip.script({"open": "turnip+gmem:segv", "A.a/subpass": "pass", "A.b/subpass": "pass"})
    assert turnip.run("--timeout", 2).returncode == 3
    assert turnip.cases()["A.a/subpass"]["modes"] == {"direct": "pass", "tiled": "crash"}
    assert turnip.results()["not_run"] == ["A.b/subpass"]


@pytest.mark.parametrize(
    ("before", "after", "setting", "expected"),
    [
        ("gmem:fail", "gmem:fail", "", {"note Known failures, no worse": 1}),
        ("gmem:fail", "fail", "", {"BLOCKS Known failures that got worse": 1}),
        ("sysmem:fail", "gmem:fail", "", {"BLOCKS Known failures that got worse": 1}),
        (
            "sysmem:segv+gmem:fail",
            "sysmem:segv+gmem:fail",
            "",
            {"note Known failures, no worse": 1},
        ),
        ("sysmem:invalid+gmem:fail", "fail", "", {"BLOCKS Known failures that got worse": 1}),
        ("segv", "sysmem:segv+gmem:fail", "", {"BLOCKS Known failures that got worse": 1}),
        ("pass", "gmem:skip", "", {"BLOCKS Passes that became skips": 1}),
        ("gmem:fail", "skip", "", {"BLOCKS Passes that became skips": 1}),
        ("gmem:fail", "gmem:skip", "", {"note Known failures that are now skipped": 1}),
        (
            "gmem:fail",
            "gmem:fail",
            "sysmem",
            {"BLOCKS Missing cases": 1, "note Known failures that are now skipped": 1},
        ),
    ],
)
def test_the_gate_compares_mode_by_mode(turnip, before, after, setting, expected):
    for folder, steps, flags in (("old", before, ""), ("new", after, setting)):
        turnip.script({"A.a/subpass": steps, "A.b/subpass": "pass"})
        turnip("run", "--out", folder, variables={"TU_DEBUG": flags})
    assert sections(report("gate", turnip.folder / "old", turnip.folder / "new")) == expected


@pytest.mark.parametrize(
    ("before", "after", "steps", "expected"),
    [
        ({"TU_DEBUG": "sysmem"}, {}, "fail", {"BLOCKS Known failures that got worse": 1}),
        (
            {"TU_AUTOTUNE_ALGO": "profiled"},
            {"TU_DEBUG": "sysmem"},
            "pass",
            {"BLOCKS Missing cases": 1, "note Known failures that are now skipped": 1},
        ),
    ],
)
def test_a_mode_that_one_side_left_out_excuses_nothing(turnip, before, after, steps, expected):
    for folder, script, variables in (("old", "fail", before), ("new", steps, after)):
        turnip.script({"A.a/subpass": script, "A.b/subpass": "pass"})
        turnip("run", "--out", folder, variables=variables)
    assert sections(report("gate", turnip.folder / "old", turnip.folder / "new")) == expected


@pytest.mark.parametrize(
    ("steps", "mode"),
    [("sysmem:invalid+gmem:fail", "tiled"), ("sysmem:fail+gmem:outside+gmem:segv", "direct")],
)
def test_the_suites_fault_in_one_mode_does_not_hide_the_drivers_in_the_other(turnip, steps, mode):
    turnip.script({"A.a/subpass": steps})
    turnip.run()
    (case,) = turnip.results()["cases"]
    assert (case["blame"], case["mode"], case["other_failure"]["blame"]) == (
        "driver",
        mode,
        "suite",
    )
    assert case["images"]
    assert all((turnip.out / file).exists() for file in case["images"].values())


def test_a_failing_case_that_has_a_mode_to_go_leaves_the_run_unfinished(turnip):
    turnip.script({"A.a/subpass": "fail fail hang fail"})
    stop_at_attempt(turnip, "A.a/subpass", attempt=3)
    results = turnip.results()
    assert (results["complete"], results["run"]["stopped"]) == (False, "interrupted")
    assert turnip.run("--resume").returncode == 1
    assert turnip.cases()["A.a/subpass"]["modes"] == {"direct": "fail", "tiled": "fail"}


@pytest.mark.parametrize(
    ("runs", "is_whole"),
    [
        ([("sysmem", "1/1")], False),
        ([("sysmem", "1/1"), ("gmem", "1/1")], True),
        ([("sysmem", "1/2"), ("gmem", "2/2")], False),
        ([("", "1/2"), ("gmem", "2/2")], False),
        ([("", "1/2"), ("", "2/2")], True),
    ],
)
def test_only_every_case_in_both_modes_is_a_whole_run(turnip, runs, is_whole):
    for index, (flag, shard) in enumerate(runs):
        turnip("run", "--out", f"all/{index}", "--shard", shard, variables={"TU_DEBUG": flag})
    assert load(turnip.folder / "all").is_whole == is_whole
