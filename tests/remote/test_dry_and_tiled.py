"""A dry run from afar, and a device that goes through its cases once for each mode."""

import json
import signal

import pytest
from machine import results_in
from remote.loopback_sshd import wait_until


@pytest.mark.parametrize(
    ("steps", "code", "word", "status"),
    [("judged:fail", 0, "RAN", "ran"), ("segv", 1, "FAIL", "crash")],
)
def test_a_dry_run_is_carried_and_is_no_pass(rack, steps, code, word, status):
    phone = rack.phone("phone", {"A.a/subpass": steps})
    assert f"adb:phone: {word} (dry run): " in rack.run("--dry-run", exit_code=code).stdout
    assert phone.statuses() == [status]
    assert json.loads((rack.out / "fleet.json").read_text())["devices"] == []
    assert "other run options" in rack.run("--resume", exit_code=2).stderr


def test_a_dry_run_is_not_measured(rack):
    rack.phone("phone", {"A.a/subpass": "pass"})
    assert "--dry-run" in rack.run("--dry-run", "--measure", exit_code=2).stderr


def test_restarts_in_the_first_mode_are_not_taken_for_a_stuck_device(rack):
    cases = {f"A.c{i}/subpass": "hang pass" for i in range(5)}
    phone = rack.phone("phone", {"open": "turnip", **cases})
    process = rack.start()
    for line in range(1, 6):
        wait_until(lambda line=line: phone.attempts()[line] == 1)
        rack.kill(signal.SIGKILL)
    rack.finish(process, exit_code=0)
    assert all(len(case["modes"]) == 2 for case in results_in(phone.out)["cases"])


def test_ways_of_recording_are_carried_and_a_resumed_run_keeps_them(rack):
    phone = rack.phone("phone", {"A.a/subpass": "pass"})
    rack.run("--recording", "secondary,indexed16", exit_code=0)
    assert results_in(phone.out)["run"]["selection"]["recording"] == ["indexed16", "secondary"]
    other = rack.run("--recording", "threads", "--resume", exit_code=2)
    assert "other run options" in other.stderr
