"""A phone that kills processes or sleeps still has a healthy driver."""

import os
import signal
import time

import pytest

HANGS_ONCE = {"A.a/subpass": "pass", "A.b/subpass": "hang pass"}


@pytest.mark.parametrize("victim", ["worker", "runner", "waiter and runner"])
def test_a_kill_condemns_nothing(rack, victim):
    phone = rack.phone("phone", HANGS_ONCE)
    process = rack.start()
    phone.wait_for_case(1)
    pids = {file.stem: int(file.read_text()) for file in rack.storage.glob("*/*.pid")}
    pids["worker"] = max(set(rack.processes()) - set(pids.values()))
    for name in victim.split(" and "):
        os.kill(pids[name], signal.SIGKILL)
    assert "adb:phone: PASS" in rack.finish(process, exit_code=0).stdout


def test_a_sleep_beyond_the_timeout_condemns_nothing(rack):
    phone = rack.phone("phone", {"A.a/subpass": "sleep300+sleep300+sleep300"})
    process = rack.start("--timeout=2")
    phone.wait_for_case(0)
    phone.phone.state = "offline"
    rack.kill(signal.SIGSTOP)
    time.sleep(3)
    rack.kill(signal.SIGCONT)
    phone.phone.state = "device"
    assert "adb:phone: PASS" in rack.finish(process, exit_code=0).stdout
