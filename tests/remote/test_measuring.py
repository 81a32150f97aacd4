"""`remote --measure`. The scripted runner times nothing, so a script plays its `measure`."""

import json
import shlex
import subprocess

import pytest
from machine import DRIVERS, ROOT, RUNNER, results_in

SAMPLE = ROOT / "tests/reports/fixtures/simulated-tiler/measurements.json"


class Measuring:
    """A phone, and a runner whose `measure` records its words and then does as it is told."""

    def __init__(self, rack):
        self.rack = rack
        self.phone = rack.phone("phone", {"A.a/subpass": "pass"})
        self.file = self.phone.out / "measurements.json"
        self.attempt = self.phone.out / "measure.attempt.json"
        self._runner = rack.folder / "runner"
        here = shlex.quote(str(rack.folder))
        self._runner.write_text(
            f'#!/bin/sh\n[ "$1" = measure ] || exec {rack.runner} "$@"\n'
            f'echo "$*" >>{here}/calls\n'
            f"here={here}\nmkdir results\n. $here/steps\n"
        )
        self.will()

    def will(self, ending="", exit_code=0, status="timed", **members):
        out = self.rack.folder / "header"
        command = [self.rack.runner, "run", "--out", out, "--overwrite"]
        script = self.rack.folder / "header-script"
        script.write_text(self.phone.script.read_text())
        subprocess.run(command, env={"SCRIPT": script}, capture_output=True, check=False)
        content = json.loads(SAMPLE.read_text()) | members
        content |= {name: results_in(out)[name] for name in ("suite", "device")}
        content["timings"][0]["status"] = status
        (self.rack.folder / "measured").write_text(json.dumps(content))
        steps = f"{ending}\ncat $here/measured >results/measurements.json\nexit {exit_code}\n"
        (self.rack.folder / "steps").write_text(steps)

    def run(self, *words, exit_code=0):
        return self.rack.run(*words, runners=[self._runner], exit_code=exit_code).stdout

    def calls(self):
        file = self.rack.folder / "calls"
        return file.read_text().splitlines() if file.exists() else []


@pytest.fixture
def measuring(rack):
    return Measuring(rack)


def test_the_real_runner_tests_and_measures_into_one_folder(rack, tmp_path):
    subprocess.run(["strip", "-o", tmp_path / "real", RUNNER], check=True)
    board = rack.ssh("board", {})
    done = rack.run(
        *("--env", f"VK_DRIVER_FILES={DRIVERS['lavapipe26']}", "--device", "llvmpipe"),
        *("--filter", "RoundTrip.class_by_mask/subpass"),
        *("--measure-options", "--only budget --size 64x64 --rounds 6"),
        runners=[tmp_path / "real"],
    )
    assert "ssh:board: PASS" in done.stdout
    assert "ssh:board: MEASURED" in done.stdout
    measured = json.loads((board.out / "measurements.json").read_text())
    assert (measured["conditions"]["width"], measured["costs"]) == (64, None)
    assert measured["device"] == results_in(board.out)["device"]
    assert len(list(rack.out.glob("devices/*.html"))) == 1
    assert not list(rack.storage.iterdir())


def test_measure_gets_its_own_options_and_the_suites_device(measuring, tmp_path):
    (tmp_path / "bundle").write_text("own")
    shared = "--device", "0", "--timeout=9", "--quick"
    measuring.run(*shared, "--measure-options", "--rounds 6")
    measuring.run(
        "--measure-only", "--overwrite", "--only", "cost", "--layout", tmp_path / "bundle"
    )
    assert measuring.calls() == [
        "measure --out results --device 0 --timeout=9 --rounds 6",
        "measure --out results --only cost --layout=layout",
    ]
    assert (measuring.phone.attempts(), measuring.phone.statuses()) == ([1], ["pass"])


@pytest.mark.parametrize(
    ("plan", "exit_code", "line"),
    [
        ({"status": "wrong", "exit_code": 1}, 1, "FAIL: 1 of the measured frames"),
        ({"exit_code": 1}, 1, "FAIL: the validation layer"),
        ({"ending": "echo tileproof: bad --size; exit 2"}, 2, "REFUSED: bad --size"),
        ({"complete": False, "stopped": "it hung", "exit_code": 3}, 3, "NOT MEASURED: it hung"),
        ({"ending": "kill -9 $$"}, 3, "NOT MEASURED: no measurement finished in 4 starts"),
    ],
)
def test_the_measurement_decides_the_exit_code(measuring, plan, exit_code, line):
    measuring.will(**plan)
    words = "--measure-options", "--validate" if "validation" in line else ""
    assert f"adb:phone: {line}" in measuring.run(*words, exit_code=exit_code)
    assert f"adb:phone: {line}" in measuring.run(*words, "--resume", exit_code=exit_code)
    assert measuring.phone.attempts() == [1]


def test_a_measurement_that_is_cut_off_starts_again(measuring):
    measuring.will("[ -e $here/struck ] || { : >$here/struck; kill -9 $$; }")
    assert "MEASURED" in measuring.run("--measure-only")
    assert len(measuring.calls()) == 2
    assert (measuring.rack.out / "index.html").is_file()


def test_resume_measures_what_is_missing_and_no_more(measuring):
    measuring.run()
    measuring.run("--measure", "--resume")
    measuring.phone.phone.state = "offline"
    assert "MEASURED" in measuring.run("--measure", "--resume")
    assert (measuring.phone.attempts(), len(measuring.calls())) == ([1], 1)
    measuring.run("--measure-only", exit_code=2)
    measuring.run("--measure-options=--rounds=6", "--resume", exit_code=2)


def test_earlier_measurements_stay_and_are_marked_until_new_ones_come(measuring):
    measuring.run("--measure")
    before = measuring.file.read_bytes()
    measuring.will("echo tileproof: no Vulkan device; exit 3")
    measuring.run("--measure", "--overwrite", exit_code=3)
    assert measuring.file.read_bytes() == before
    assert json.loads(measuring.attempt.read_text())["reason"] == "no Vulkan device"
    measuring.will()
    measuring.run("--measure", "--resume")
    assert not measuring.attempt.exists()


def test_a_suite_that_did_not_finish_is_not_followed_by_a_measurement(measuring):
    measuring.phone.follow({"A.a/subpass": "pass", "open": "refuse"})
    assert "NOT MEASURED: the suite did not finish" in measuring.run("--measure", exit_code=3)
    assert not measuring.calls()


def test_a_folder_never_holds_two_drivers(measuring):
    measuring.run("--measure")
    before = measuring.file.read_bytes()
    measuring.phone.follow({"A.a/subpass": "pass", "open": "upgraded"})
    measuring.will()
    assert "another driver" in measuring.run("--measure-only", "--overwrite", exit_code=3)
    assert measuring.file.read_bytes() == before
    measuring.run("--measure", "--overwrite")
    assert json.loads(measuring.file.read_text())["device"]["driver_info"] == "2.0"

    measuring.phone.follow({"A.a/subpass": "pass"})
    measuring.run("--overwrite")
    assert not measuring.file.exists()
