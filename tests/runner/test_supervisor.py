"""Reruns, and drivers that crash, hang or stay dead."""

import signal

import pytest

TIMEOUT = "--timeout", 0.4


def cases(*steps, group="A"):
    return {f"{group}.c{i}/subpass": step for i, step in enumerate(steps)}


@pytest.mark.parametrize("jobs", [1, 4])
@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("segv", "SIGSEGV"),
        ("overflow", "SIGSEGV"),
        ("gpu+driver_thread_segv", "SIGSEGV"),
        ("abort", "after printing \"assertion 'tile < count' failed\""),
        ("exit", "exit code 0"),
        ("lost", "the device was lost in vkWaitForFences: page fault at 0xdead0000"),
        ("throw", "a bug in a case"),
        ("spawn+segv", "SIGSEGV"),
    ],
)
def test_a_crash_is_pinned_on_its_case(scripted, jobs, step, words):
    scripted.script(cases("sleep20", "sleep20", step, "sleep20", "pass"))
    assert scripted.run(jobs=jobs).returncode == 1
    assert scripted.statuses() == ["pass", "pass", "crash", "pass", "pass"]
    assert words in scripted.cases()["A.c2/subpass"]["message"]
    # No handler sees an exit, so a worker with company cannot name its case.
    unnamed = jobs > 1 and step == "exit"
    assert 2 <= scripted.attempts("A.c2/subpass") <= 2 + unnamed
    scripted.wait_for_no_process()


@pytest.mark.parametrize(("frame", "blame"), [("engine_functions", "layout"), ("other", "driver")])
def test_a_crash_that_takes_the_engines_functions_is_the_layouts(scripted, frame, blame):
    scripted.script(cases("segv") | {frame: "yes"})
    assert scripted.run().returncode == 1
    assert scripted.cases()["A.c0/subpass"]["blame"] == blame


@pytest.mark.parametrize(
    ("first", "second", "blames", "attempts"),
    [
        ("frame2+segv", "frame2+segv", ["layout", "layout"], 3),
        ("frame2+segv", "frame2+segv pass", ["driver", "driver"], 2),
        ("frame2+segv", "frame2+segv frame2+segv frame3+segv", ["driver", "driver"], 3),
        ("frame2+segv frame3+segv", "frame2+gpu+segv", ["driver", "layout"], 3),
        ("pass", "failed_call pass", [None, "driver"], 2),
        ("pass", "failed_call", [None, "layout"], 2),
    ],
    ids=["steady", "once", "moves", "in another call", "call fails once", "call always fails"],
)
def test_a_breakdown_is_the_layouts_only_if_it_is_steady(scripted, first, second, blames, attempts):
    scripted.script(cases(first, second, group="Engine") | {"engine_functions": "yes"})
    assert scripted.run(jobs=1).returncode == 1
    assert [case.get("blame") for case in scripted.cases().values()] == blames
    assert scripted.attempts("Engine.c1/subpass") == attempts


@pytest.mark.parametrize("jobs", [1, 4])
@pytest.mark.parametrize("hang", ["gpu+spawn+hang", "hang"])
def test_a_hang_costs_two_timeouts_and_blames_no_waiting_case(scripted, jobs, hang):
    scripted.script(cases("sleep30+gpu", hang, "sleep30+gpu", "sleep30+gpu", "gpu"))
    assert scripted.run(*TIMEOUT, jobs=jobs).returncode == 1
    assert scripted.statuses() == ["pass", "timeout", "pass", "pass", "pass"]
    assert scripted.attempts("A.c1/subpass") == 2
    scripted.wait_for_no_process()


@pytest.mark.parametrize("once", ["segv", "lost", "gpu+driver_thread_segv", "gpu+hang"])
def test_a_fault_that_does_not_repeat_is_a_flake_of_the_named_case(scripted, once):
    bystander = "hang pass"
    scripted.script(cases(bystander, bystander, f"await4+{once} pass", bystander))
    assert scripted.run(*TIMEOUT, jobs=4).returncode == 1
    assert scripted.statuses() == ["pass", "pass", "flake", "pass"]
    assert scripted.cases()["A.c2/subpass"]["message"].startswith("failed 1 of 2 attempts: the ")


def test_a_fault_that_names_no_case_is_not_lost(scripted):
    scripted.script(cases("hang pass", "await2+exit pass"))
    assert scripted.run(jobs=2).returncode == 1
    assert scripted.statuses() == ["flake", "pass"]
    assert "no case was named" in scripted.cases()["A.c0/subpass"]["message"]


def test_the_named_case_is_cleared_when_another_repeats_the_fault(scripted):
    scripted.script(cases("hang segv", "await2+segv pass"))
    scripted.run(jobs=2)
    assert scripted.statuses() == ["crash", "pass"]


def test_a_queue_for_the_gpu_is_no_hang(scripted):
    scripted.script({"open": "pass"} | cases(*["gpu+sleep80"] * 8))
    assert scripted.run(*TIMEOUT, jobs=8).returncode == 0
    assert scripted.attempts("open") == 1


def test_slow_cases_that_crowd_each_other_are_no_hang(scripted):
    scripted.script(cases(*["sleep2000 sleep80"] * 4))
    assert scripted.run(*TIMEOUT, jobs=4).returncode == 0


def test_when_most_cases_crash_each_is_paid_for_once(scripted):
    scripted.script(cases(*["lost", "lost", "pass"] * 10))
    scripted.run(jobs=4)
    assert scripted.statuses() == ["crash", "crash", "pass"] * 10
    assert {scripted.attempts(name) for name in scripted.names[5:]} == {1}


def test_cases_run_side_by_side_again_after_a_quiet_stretch(scripted):
    # A pair ends without a timeout only if both are in flight, and no case can overtake it.
    pair = "hang pass", "await2+lost lost"
    scripted.script(cases(*pair, *["pass"] * 24, *pair))
    scripted.run("--timeout", 5, jobs=2)
    assert scripted.statuses() == ["pass", "crash", *["pass"] * 25, "crash"]


@pytest.mark.parametrize(
    ("attempts", "repeat", "status", "counts"),
    [
        ("fail pass", 1, "flake", (2, 1)),
        ("segv pass", 1, "flake", (2, 1)),
        ("fail segv", 1, "crash", (3, 3)),
        ("pass", 5, "pass", (5, 0)),
        ("pass warn pass", 3, "warn", (3, 0)),
        ("skip", 5, "skip", (1, 0)),
        ("fail", 5, "fail", (5, 5)),
        ("pass pass fail pass fail pass", 6, "flake", (6, 2)),
        ("invalid pass", 5, "fail", (1, 1)),
        ("outside+segv pass", 5, "flake", (5, 1)),
        ("lost", 100, "crash", (2, 2)),
    ],
)
def test_attempts_add_up(scripted, attempts, repeat, status, counts):
    scripted.script(cases(attempts))
    process = scripted.run("--repeat", repeat, jobs=2)
    (case,) = scripted.results()["cases"]
    assert (case["status"], case.get("attempts", 1), case.get("failed_attempts", 0)) == (
        status,
        *counts,
    )
    assert scripted.attempts(case["name"]) == counts[0]
    assert process.returncode == {"pass": 0, "warn": 0, "skip": 3}.get(status, 1)


def test_a_flake_keeps_the_evidence_of_its_failure(scripted):
    scripted.script(cases("picture fail picture"))
    scripted.run("--repeat", 3)
    (case,) = scripted.results()["cases"]
    assert (case["basis"], set(case["images"])) == ("spec", {"expected", "actual"})
    assert "--repeat 20" in case["reproduce"]


def test_fail_fast_stops_and_resume_goes_on(scripted):
    scripted.script(cases("pass", "fail", "pass", "fail"))
    assert scripted.run("--fail-fast").returncode == 1
    results = scripted.results()
    assert (results["not_run"], results["run"]["stopped"]) == (scripted.names[2:], "--fail-fast")
    assert scripted.run("--resume", "--fail-fast").returncode == 1
    assert scripted.statuses() == ["pass", "fail", "pass", "fail"]
    assert scripted.results()["run"]["stopped"] is None


def test_a_group_that_keeps_hanging_is_left(scripted):
    scripted.script(cases(*["gpu+hang"] * 10) | cases("pass", group="B"))
    process = scripted.run("--timeout", 0.25, jobs=4)
    results = scripted.results()
    assert process.returncode == 3
    assert scripted.statuses() == ["timeout"] * 3 + ["pass"]
    assert len(results["not_run"]) == 7
    assert results["run"]["stopped"] == "the driver hung 4 times in A"
    assert process.stdout.splitlines()[-1].startswith("INCOMPLETE: the driver hung 4 times in A")


def test_twelve_hangs_end_the_run(scripted):
    scripted.script({f"G{i}.a/subpass": "hang" for i in range(20)})
    assert scripted.run("--timeout", 0.2).returncode == 3
    assert scripted.statuses() == ["timeout"] * 11
    assert scripted.results()["run"]["stopped"] == "the driver hung 12 times"


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize(
    ("dead", "words"),
    [("refuse", "no Vulkan device"), ("segv", "SIGSEGV"), ("other", "Other GPU")],
)
def test_a_device_that_stays_dead_ends_the_run(scripted, jobs, dead, words):
    first = "pass" if jobs == 1 else "hang"
    scripted.script({"open": f"pass {dead}"} | cases(first, "lost", "hang", "hang"))
    assert scripted.run("--timeout", 1, jobs=jobs).returncode == 3
    results = scripted.results()
    failing = {name: case for name, case in scripted.cases().items() if case["status"] != "pass"}
    assert list(failing) == ["A.c1/subpass"]
    assert failing["A.c1/subpass"]["status"] == "crash"
    assert results["not_run"][-2:] == ["A.c2/subpass", "A.c3/subpass"]
    assert words in results["run"]["stopped"]
    assert scripted.attempts("open") == 4


def test_a_device_that_comes_back_is_used(scripted):
    scripted.script({"open": "pass refuse refuse pass"} | cases("lost", "pass"))
    assert scripted.run(*TIMEOUT).returncode == 1
    assert scripted.statuses() == ["crash", "pass"]


@pytest.mark.parametrize(("step", "status"), [("hang", "timeout"), ("segv", "crash")])
def test_a_fault_in_opening_the_device_is_recorded(scripted, step, status):
    scripted.script({"open": step} | cases("pass", "pass"))
    assert scripted.run("--timeout", 0.2).returncode == 3
    results = scripted.results()
    assert (results["device"], results["not_run"]) == (None, ["A.c1/subpass"])
    assert scripted.statuses() == [status]
    (case,) = results["cases"]
    assert "while opening the device" in case["message"]
    assert (case["call"], case["traits"]) == ("vkCreateDevice", {"path": "subpass"})
    assert "frame" not in case

    scripted.script({"open": f"{step} pass"} | cases("pass", "pass"))
    assert scripted.run("--overwrite", *TIMEOUT).returncode == 1
    assert scripted.statuses() == ["flake", "pass"]
    assert scripted.frame_of(scripted.results()["cases"][0])["frame"] == 0


def test_no_device_is_one_line(scripted, refused):
    scripted.script({"open": "refuse"} | cases("pass"))
    refused(scripted.run(), 3, "no Vulkan device")
    assert [file.name for file in scripted.out.iterdir()] == ["run.attempt.json"]


@pytest.mark.parametrize("step", ["segv", "hang"])
def test_a_fault_in_closing_the_device_is_noted(scripted, step):
    scripted.script({"close": step} | cases("pass"))
    process = scripted.run(*TIMEOUT)
    (note,) = scripted.results()["run"]["notes"]
    assert "in vkDestroyDevice" in note
    assert note.endswith("while closing the device")
    assert note in process.stdout
    assert scripted.statuses() == ["pass"]


def test_a_launcher_that_ignores_its_children_changes_nothing(scripted):
    scripted.script(cases("killed", "pass"))
    scripted.run(preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert scripted.statuses() == ["crash", "pass"]
