"""`tileproof explore`. A scripted frame does what the line of its seed's last digit says."""

import subprocess

import pytest
from machine import RUNNER, environment, results_in, tileproof


@pytest.fixture
def explore(scripted):
    def run(*arguments, **options):
        return scripted("explore", "--out", scripted.out, "--jobs", 2, *arguments, **options)

    scripted.script({"seed_0": "pass"})
    return run


def frames_in(results):
    return len(results["cases"]) + results["explored"]["passed"] + results["explored"]["skipped"]


def test_a_short_run_lists_every_frame(scripted, explore):
    scripted.script({"seed_1": "skip"})
    done = explore("--seed", 9)
    results = scripted.results()
    assert (done.returncode, results["complete"], len(results["cases"])) == (0, True, 1000)
    assert results["explored"] == {"seed": 9, "passed": 0, "skipped": 0}
    assert set(scripted.statuses()) == {"pass", "skip"}


def test_a_long_run_keeps_only_its_failures(scripted, explore):
    scripted.script({"seed_1": "skip", "seed_2": "fail", "seed_3": "warn+picture"})
    done = explore("--frames", 2100)
    results = scripted.results()
    failures, skipped = len(results["cases"]), results["explored"]["skipped"]
    assert (done.returncode, frames_in(results)) == (1, 2100)
    assert set(scripted.statuses()) == {"fail"}
    assert min(failures, skipped) > 100
    assert results["suite_cases"] == results["not_run"] == []
    assert len(list((scripted.out / "images").iterdir())) == failures
    assert f"FAIL: {failures} failing of {2100 - skipped:,} cases checked" in done.stdout


def test_it_ends_early_on_a_device_that_fails_everything(scripted, explore):
    scripted.script({f"seed_{digit}": "invalid" for digit in range(10)})
    done = explore("--frames", 10**9)
    assert (done.returncode, frames_in(scripted.results())) == (1, 1000)
    assert "it ended early, since 1,000 of 1,000 frames had failed" in done.stdout


def test_the_seed_alone_decides_the_frames_and_shards_have_none_in_common(scripted, explore):
    def names(*options):
        assert explore("--frames", 50, "--overwrite", *options).returncode == 0
        return set(scripted.cases())

    assert names() == names("--seed", 0) != names("--seed", 1)
    shards = [names("--shard", f"{part}/3") for part in (1, 2, 3)]
    assert [len(shard) for shard in shards] == [17, 17, 16]
    assert len(set.union(*shards)) == 50


@pytest.mark.parametrize("device", ["pass", "turnip"])
def test_minutes_end_it_on_time_with_a_whole_result(scripted, explore, device):
    scripted.script({"open": device} | {f"seed_{digit}": "sleep20" for digit in range(10)})
    assert explore("--minutes", 0.01).returncode == 0
    results = scripted.results()
    assert results["complete"]
    assert 0.3 < results["run"]["seconds"] < 5
    assert 0 < frames_in(results) <= 70


@pytest.mark.parametrize("signal", ["terminate", "kill"])
def test_resume_goes_on_in_a_later_round(scripted, explore, signal):
    scripted.script({"seed_0": "pass " * 130 + "hang pass"})
    options = "--seed", 4, "--frames", 2050
    process = scripted.start("explore", "--out", scripted.out, "--jobs", 1, *options)
    scripted.wait_until(lambda: scripted.attempts("seed_0") > 130)
    getattr(process, signal)()
    process.communicate()
    scripted.wait_for_no_process()
    before = scripted.results()
    assert (before["complete"], before["explored"]["passed"]) == (False, 1000)
    assert explore("--resume").returncode == 0
    assert scripted.results()["explored"] == {"seed": 4, "passed": 2050, "skipped": 0}
    resumed = scripted.attempts("seed_0")
    scripted.script({"seed_0": "pass"})
    explore("--overwrite", *options)
    assert scripted.attempts("seed_0") == resumed - 1


def test_fail_fast_stops_it_and_a_crash_has_its_frame(scripted, explore):
    scripted.script({"seed_5": "gpu+segv"})
    assert explore("--frames", 5000, "--fail-fast").returncode == 1
    results = scripted.results()
    (crash,) = (case for case in results["cases"] if case["status"] == "crash")
    assert not results["complete"]
    assert scripted.frame_of(crash)["case"] == crash["name"]
    assert f" run --frame {scripted.out / crash['frame']} " in crash["reproduce"]


@pytest.mark.parametrize(("one_in", "is_complete"), [(12, True), (5, False)])
def test_only_frequent_hangs_stop_it(scripted, explore, one_in, is_complete):
    explore("--frames", 160)
    names = [case["name"] for case in scripted.results()["cases"]]
    scripted.script(dict.fromkeys(names[one_in - 1 :: one_in], "hang"))
    explore("--frames", 160, "--timeout", 1, "--overwrite")
    results = scripted.results()
    assert results["complete"] == is_complete
    assert (scripted.statuses().count("timeout") == 13) == is_complete


def test_a_failure_with_no_frame_is_reproduced_by_exploring(scripted, explore):
    scripted.script({"seed_5": "fail", "frame_file": "throw"})
    explore("--seed", 3, "--frames", 90, "--shard", "2/3")
    failure = next(case for case in scripted.results()["cases"] if case["status"] == "fail")
    assert " explore --seed 3 --frames 90 --shard 2/3 " in failure["reproduce"]


def test_only_the_same_exploration_is_resumed(scripted, explore, refused):
    refused(explore("--frames", 2, "--shard", "3/3"), 2, "shard 3/3 is empty")
    explore("--frames", 5)
    refused(explore("--frames", 5), 2, "--resume", "--overwrite")
    for option in (("--seed", 1), ("--frames", 6), ("--minutes", 1), ("--shard", "1/2")):
        refused(explore("--resume", *option), 2, option[0])
    refused(scripted.run("--resume"), 2, "explore --resume")
    assert explore("--resume", "--frames", 5).returncode == 0
    assert len(scripted.cases()) == 5
    file = scripted.out / "results.json"
    file.write_text(file.read_text().replace('"frames"', '"lost"'))
    refused(explore("--resume"), 2, "when it is to end")
    scripted.script({"A.a/subpass": "pass"})
    scripted.run("--overwrite")
    refused(explore("--resume"), 2, "run --resume")


def test_the_validation_layer_is_silent_on_a_real_driver(tmp_path, read_results):
    done = tileproof("explore", "--out", tmp_path, "--frames", 6, "--validate")
    cases = read_results(tmp_path)["cases"]
    assert done.stderr == ""
    assert {case.get("blame", "driver") for case in cases} == {"driver"}
    assert "pass" in {case["status"] for case in cases}


def test_a_real_failure_is_reproduced_by_its_command(tmp_path):
    variables = environment(fault="draws_nothing")
    command = [RUNNER, "explore", "--out", "out", "--fail-fast", "--jobs", "1"]
    options = {"cwd": tmp_path, "env": variables, "capture_output": True}
    assert subprocess.run(command, check=False, **options).returncode == 1
    failure = results_in(tmp_path / "out")["cases"][-1]
    assert subprocess.run(failure["reproduce"], shell=True, check=False, **options).returncode == 1
    assert results_in(tmp_path / "results-repro")["cases"][0]["message"] == failure["message"]
