"""Kills, sleep and limits: the machine's doing, which must neither condemn nor excuse a driver."""

import contextlib
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from machine import DRIVERS, RUNNER, environment
from reports.folders import report

TIMEOUT = "--timeout", 0.4
KILLED = "the worker was killed (SIGKILL)"
NO_MEMORY = "the machine ran out of memory"
LIMITS = [resource.RLIMIT_AS, resource.RLIMIT_DATA]


def cases(*steps):
    return {f"A.c{i}/subpass": step for i, step in enumerate(steps)}


def limited(mib, which=resource.RLIMIT_AS):
    return {"preexec_fn": lambda: resource.setrlimit(which, (mib << 20, mib << 20))}


def workers_of(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    return [int(pid) for pid in children.read_text().split()]


def kill_workers(process):
    for pid in workers_of(process):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def notes(scripted):
    return scripted.results()["run"].get("notes", [])


def verdicts(scripted):
    return [(case["status"], case.get("blame")) for case in scripted.results()["cases"]]


def assert_unmarked(scripted):
    results = scripted.results()
    assert (results["complete"], results["run"]["stopped"]) == (True, None)
    for case in results["cases"]:
        assert (case["status"], case.get("attempts", 1)) == ("pass", 1)
    assert not (scripted.out / "images").exists()


def assert_resume_mends(scripted):
    names = [name for name in scripted.names if "/" in name]
    scripted.script(dict.fromkeys(names, "pass"))
    assert scripted.run("--resume").returncode == 0
    assert_unmarked(scripted)


@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGXCPU"])
def test_a_kill_leaves_only_a_note(scripted, name):
    scripted.script(cases("pass", "hang pass", "pass"))
    process = scripted.run_until("A.c1/subpass")
    (worker,) = workers_of(process)
    os.kill(worker, getattr(signal, name))
    stdout, _ = process.communicate(timeout=60)
    assert process.returncode == 0
    assert_unmarked(scripted)
    assert notes(scripted) == [f"host trouble, once: the worker was killed ({name})"]
    assert notes(scripted)[0] in stdout


@pytest.mark.parametrize(
    ("script", "jobs", "times"),
    [
        (cases("hang pass", "hang pass", "await3+killed pass"), 3, "once"),
        (cases("killed killed killed pass", "pass"), 1, "3 times"),
        (cases("killed killed killed pass"), 1, "3 times"),
        (cases(*["killed pass"] * 20), 1, "20 times"),
        ({"open": "killed killed killed killed pass"} | cases("pass"), 1, "4 times"),
    ],
)
def test_several_kills_leave_no_mark_either(scripted, script, jobs, times):
    scripted.script(script)
    assert scripted.run(jobs=jobs).returncode == 0
    assert_unmarked(scripted)
    assert notes(scripted) == [f"host trouble, {times}: {KILLED}"]


def test_a_kill_in_closing_the_device_changes_no_verdict(scripted):
    scripted.script({"close": "killed"} | cases("pass"))
    assert scripted.run().returncode == 0
    assert notes(scripted)[0].startswith(KILLED)


def test_kills_at_random_moments_blame_no_case(scripted):
    scripted.script(cases(*["sleep10"] * 100))
    process = scripted.start("run", "--out", scripted.out, "--jobs", 3, "--timeout", 2)
    moments = random.Random(1)
    while process.poll() is None:
        kill_workers(process)
        time.sleep(moments.expovariate(20))
    assert process.returncode in {0, 3}
    assert set(scripted.statuses()) <= {"pass"}
    assert_resume_mends(scripted)


@pytest.mark.parametrize("others", [0, 5])
def test_a_case_that_outlasts_the_gap_between_kills_is_not_blamed(scripted, others):
    scripted.script(cases("hang", *["pass"] * others))
    process = scripted.run_until("A.c0/subpass", "--timeout", 3)
    while process.poll() is None:
        kill_workers(process)
        time.sleep(0.15)
    assert process.returncode == 3
    assert set(scripted.statuses()) <= {"pass"}
    assert "A.c0/subpass" in scripted.results()["not_run"]
    assert_resume_mends(scripted)


@pytest.mark.parametrize("jobs", [1, 4])
@pytest.mark.parametrize(
    ("script", "words"),
    [
        (cases("killed", "killed"), KILLED),
        (cases(*["killed"] * 100), KILLED),
        (cases(*["killed", "skip"] * 10), KILLED),
        (cases(*["no_memory"] * 100), NO_MEMORY),
        (cases("pass killed", "killed"), KILLED),
        ({"open": "killed"} | cases("pass", "pass"), KILLED),
        ({"open": "no_memory"} | cases("pass", "pass"), NO_MEMORY),
    ],
)
def test_trouble_that_strikes_every_worker_leaves_the_run_incomplete(scripted, jobs, script, words):
    scripted.script(script)
    assert scripted.run(*TIMEOUT, jobs=jobs).returncode == 3
    assert set(scripted.statuses()) <= {"pass", "skip"}
    assert words in scripted.results()["run"]["stopped"]
    assert sum(map(scripted.attempts, scripted.names)) < 50
    if "skip" not in script.values():
        assert_resume_mends(scripted)


@pytest.mark.parametrize("jobs", [1, 4])
@pytest.mark.parametrize(
    ("step", "status", "words"),
    [
        ("spawn+killed", "crash", KILLED),
        ("no_memory", "crash", NO_MEMORY),
        ("allocation_refused", "fail", "VK_ERROR_OUT_OF_DEVICE_MEMORY"),
    ],
)
def test_trouble_that_a_case_provokes_is_reported_against_it(scripted, jobs, step, status, words):
    scripted.script(cases("sleep20", "sleep20", step, "sleep20", "pass"))
    assert scripted.run(jobs=jobs).returncode == 1
    assert scripted.statuses() == ["pass", "pass", status, "pass", "pass"]
    case = scripted.cases()["A.c2/subpass"]
    assert (case["blame"], case["failed_attempts"]) == ("host", case["attempts"])
    assert words in case["message"]
    assert scripted.frame_of(case)["case"] == case["name"]
    scripted.wait_for_no_process()


@pytest.mark.parametrize(
    "steps", [["killed"], ["killed"] * 10 + ["pass"], ["pass"] + ["killed"] * 10]
)
def test_provoked_kills_are_reported_with_no_neighbour_to_vouch(scripted, steps):
    scripted.script(cases(*steps))
    assert scripted.run().returncode == 1
    assert verdicts(scripted) == [
        ("crash", "host") if step == "killed" else ("pass", None) for step in steps
    ]


@pytest.mark.parametrize(
    ("attempts", "status"),
    [
        ("killed segv", "crash"),
        ("segv killed segv", "crash"),
        ("killed killed killed fail", "fail"),
        ("fail killed pass", "flake"),
        ("segv killed killed pass", "flake"),
        ("killed hang", "timeout"),
        ("fail killed", "fail"),
        ("lost killed", "crash"),
    ],
)
def test_a_kill_excuses_no_real_failure(scripted, attempts, status):
    scripted.script(cases("pass", attempts, "pass"))
    assert scripted.run(*(TIMEOUT if "hang" in attempts else ())).returncode == 1
    assert verdicts(scripted) == [("pass", None), (status, "driver"), ("pass", None)]


def test_a_crash_in_company_is_kept_while_its_case_is_put_off(scripted):
    scripted.script(cases("hang pass", "await2+segv killed killed killed pass", "pass"))
    assert scripted.run(jobs=2).returncode == 1
    assert verdicts(scripted) == [("pass", None), ("flake", "driver"), ("pass", None)]


@pytest.mark.parametrize("failure", ["fail", "segv"])
def test_a_failure_of_the_control_counts(scripted, failure):
    scripted.script(cases(f"pass {failure} pass", "killed killed killed pass"))
    assert scripted.run().returncode == 1
    assert verdicts(scripted) == [("flake", "driver"), ("pass", None)]


def test_a_kill_after_a_confirmed_crash_is_not_taken_for_another(scripted):
    scripted.script(cases("lost", "killed pass", "no_memory pass"))
    scripted.run()
    assert scripted.statuses() == ["crash", "pass", "pass"]


def test_a_kill_in_the_post_mortem_costs_no_frame(scripted):
    scripted.script({"frame_file": "killed pass"} | cases("lost"))
    scripted.run()
    (case,) = scripted.results()["cases"]
    assert (case["blame"], scripted.frame_of(case)["frame"]) == ("driver", 0)


def test_devices_tries_again_after_a_kill(scripted, refused):
    scripted.script({"devices": "killed pass"})
    assert scripted("devices").returncode == 0
    scripted.script({"devices": "killed"})
    refused(scripted("devices"), 3, KILLED)


@pytest.mark.parametrize("step", ["segv", "hang", "killed"])
def test_overwrite_keeps_the_old_run_if_the_device_never_opens(scripted, step):
    scripted.run()
    before = (scripted.out / "results.json").read_bytes()
    scripted.script({"open": step} | cases("pass"))
    process = scripted.run("--overwrite", "--timeout", 0.2)
    assert process.returncode == 3
    assert "the device did not open" in process.stderr
    assert (scripted.out / "results.json").read_bytes() == before


def sleep_through(scripted, process, who):
    """Stops some of the processes for longer than the timeout, then lets a held step end."""
    pids = {"supervisor": [process.pid], "worker": workers_of(process)}
    sleepers = [pid for name in who for pid in pids[name]]
    for pid in sleepers:
        os.kill(pid, signal.SIGSTOP)
    time.sleep(1.3)
    for pid in sleepers:
        os.kill(pid, signal.SIGCONT)
        time.sleep(0.05)
    (scripted.folder / "go").touch()
    process.communicate(timeout=60)


SLEEPERS = [["supervisor", "worker"], ["worker"], ["supervisor"]]


@pytest.mark.parametrize("who", SLEEPERS)
@pytest.mark.parametrize("during", ["open", "A.c0/subpass", "close"])
def test_sleep_is_no_hang(scripted, who, during):
    scripted.script({"open": "pass"} | cases("pass") | {during: "held"})
    process = scripted.run_until(during, "--timeout", 0.8)
    sleep_through(scripted, process, who)
    assert process.returncode == 0
    assert_unmarked(scripted)
    assert scripted.attempts("open") == 1
    assert all("slept" in note for note in notes(scripted))
    assert notes(scripted) or "worker" not in who or during == "close"


@pytest.mark.parametrize("who", SLEEPERS)
def test_sleep_is_no_hang_in_listing_devices(scripted, who):
    scripted.script({"devices": "held"})
    process = scripted.start("devices", "--timeout", 0.8)
    scripted.wait_until(lambda: scripted.attempts("devices"))
    sleep_through(scripted, process, who)
    assert (process.returncode, scripted.attempts("devices")) == (0, 1)


def test_a_hang_after_a_sleep_is_still_a_timeout(scripted):
    scripted.script(cases("held+hang"))
    process = scripted.run_until("A.c0/subpass", *TIMEOUT)
    sleep_through(scripted, process, ["supervisor", "worker"])
    assert verdicts(scripted) == [("timeout", "driver")]


def test_a_worker_that_never_wakes_is_replaced(scripted):
    scripted.script(cases("stopped pass"))
    assert scripted.run(*TIMEOUT).returncode == 0
    assert_unmarked(scripted)
    assert notes(scripted) == ["host trouble, once: the worker was stopped and did not wake"]
    scripted.wait_for_no_process()


@pytest.mark.parametrize("which", LIMITS)
@pytest.mark.parametrize(
    "outcome", ["segv", "abort", "gpu+driver_thread_segv", "lost", "hang", "fail", "invalid"]
)
def test_what_follows_a_refused_allocation_is_not_the_drivers_fault(scripted, which, outcome):
    scripted.script(cases(f"fill+{outcome} pass", "pass"))
    assert scripted.run(*TIMEOUT, **limited(300, which)).returncode == 0
    assert_unmarked(scripted)
    assert notes(scripted) == [f"host trouble, once: {NO_MEMORY}"]


@pytest.mark.parametrize("which", LIMITS)
@pytest.mark.parametrize(
    ("attempts", "status"),
    [("segv", "crash"), ("hang", "timeout"), ("fail", "fail"), ("segv pass", "flake")],
)
def test_a_limit_with_room_to_spare_excuses_nothing(scripted, which, attempts, status):
    scripted.script(cases(attempts))
    scripted.run(*TIMEOUT, **limited(300, which))
    assert verdicts(scripted) == [(status, "driver")]


@pytest.mark.parametrize(
    ("limit", "asked", "verdict"),
    [(240, 240, ("pass", None)), (4096, 1 << 20, ("flake", "driver"))],
)
def test_a_large_request_is_refused_by_the_limit_but_an_absurd_one_is_a_bug(
    scripted, limit, asked, verdict
):
    scripted.script(cases(f"ask{asked}+segv pass"))
    scripted.run(**limited(limit))
    assert verdicts(scripted) == [verdict]


def test_an_earlier_shortage_excuses_no_lasting_failure(scripted):
    scripted.script(cases("fill", "fail", "fill", "segv"))
    scripted.run(**limited(300))
    assert verdicts(scripted)[1::2] == [("fail", "driver"), ("crash", "driver")]


def test_a_crash_for_lack_of_memory_in_opening_the_device_is_no_cases_failure(scripted):
    scripted.script({"open": "fill+segv pass"} | cases("pass"))
    assert scripted.run(**limited(300)).returncode == 0


@pytest.mark.parametrize(
    "steps", [["fill+segv"], ["fill+segv", "pass"], ["fill+segv", "pass", "no_memory"]]
)
def test_a_limit_that_is_too_low_leaves_the_run_incomplete(scripted, steps):
    scripted.script(cases(*steps))
    assert scripted.run(**limited(300)).returncode == 3
    assert scripted.statuses() == ["pass"] * steps.count("pass")
    assert NO_MEMORY in scripted.results()["run"]["stopped"]
    assert_resume_mends(scripted)


def test_fewer_cases_run_at_once_when_memory_is_short(scripted):
    scripted.script(cases(*["await4+no_memory pass"] * 4, *["sleep20+crowd_out"] * 12))
    assert scripted.run(jobs=4).returncode == 0
    assert notes(scripted) == [f"host trouble, once: {NO_MEMORY}"]


@pytest.mark.parametrize(
    ("steps", "lacking"),
    [
        ("no_threads+thread", "threads"),
        ("no_threads+abort", "threads"),
        ("no_files+segv", "file descriptors"),
        ("no_files+fail", "file descriptors"),
    ],
)
def test_other_limits_are_host_trouble_too(scripted, steps, lacking):
    scripted.script(cases(f"{steps} pass"))
    assert scripted.run().returncode == 0
    assert notes(scripted) == [f"host trouble, once: the machine ran out of {lacking}"]


def test_googletest_blames_the_host_at_a_limit(scripted):
    scripted.script(cases("fill+fail"))
    assert "Blame: host" in scripted("--gtest_filter=*", **limited(300)).stdout.splitlines()
    scripted.script(cases("fill+segv"))
    assert "the driver crashed" not in scripted("--gtest_filter=*", **limited(300)).stderr


def real_run(out, mib, *options, **choices):
    command = [RUNNER, "run", "--out", out, "--timeout", "5", "--jobs", "2", *options]
    return subprocess.run(
        command, env=environment(**choices), capture_output=True, check=False, **limited(mib)
    ).returncode


@pytest.mark.parametrize("driver", DRIVERS)
def test_no_limit_condemns_a_real_driver(tmp_path, read_results, driver):
    """Halves its way to the least memory that will do, since the failures lie just below that."""
    too_little, enough = 32, 8192
    while enough - too_little > 8:
        mib = int((too_little * enough) ** 0.5)
        out = tmp_path / str(mib)
        code = real_run(out, mib, "--filter", "Msaa.lighting/subpass_4x*", driver=driver)
        too_little, enough = (too_little, mib) if code == 0 else (mib, enough)
        if (out / "results.json").exists():
            assert {case.get("blame") for case in read_results(out)["cases"]} <= {None, "host"}
    assert 32 < too_little < enough < 8192


def test_a_limit_on_file_size_condemns_no_real_driver(tmp_path, read_results):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20))

    cases = "--filter", "RoundTrip.every_field/subpass_highp:Parity.scene/subpass_gallery"
    for words in ("run", *cases), ("measure", "--size", "64x64", "--rounds", "6"):
        command = [RUNNER, *words, "--out", tmp_path]
        done = subprocess.run(command, env=environment(), preexec_fn=limit, check=False)
        assert done.returncode == 3
    assert "not safe" not in report("html", tmp_path).output
    assert not any(case.get("blame") for case in read_results(tmp_path)["cases"])


def test_an_ample_limit_hides_no_crash_of_a_real_driver(tmp_path, read_results):
    options = "--filter", "Msaa.lighting/subpass_4x_in_pass"
    assert real_run(tmp_path, 8192, *options, fault="crash_in_compile") == 1
    assert [case["blame"] for case in read_results(tmp_path)["cases"]] == ["driver"]
