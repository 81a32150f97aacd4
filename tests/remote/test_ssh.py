"""`tileproof-lab remote` over a real sshd."""

import json
import shutil
import signal

from machine import results_in
from remote.loopback_sshd import wait_until

# The slow case makes the runner save its results before the last one hangs.
HANGS_ONCE = {"A.a/subpass": "picture+sleep1100", "A.b/subpass": "hang pass"}


def test_three_devices_one_cut_off_and_a_complete_fleet_page(rack):
    cases = {"A.a/subpass": "pass", "A.b/subpass": "pass", "A.c/subpass": "pass"}
    steady = rack.ssh("steady", cases)
    faulty = rack.ssh("faulty", {**cases, "A.c/subpass": "fail", "open": "other"})
    cut = rack.ssh("cut", {**cases, "A.b/subpass": "sleep1500", "open": "upgraded"})
    process = rack.start()
    cut.wait_for_case(1)
    cut.cable.state = "cut"
    cut.wait_for_case(2)  # The run goes on without the link.
    wait_until(lambda: cut.cable.refused)
    cut.cable.state = "up"
    done = rack.finish(process, exit_code=1)

    assert "ssh:cut: waiting for the device" in done.stderr
    assert "ssh:faulty: FAIL: 1 failing of 3 checked" in done.stdout
    assert steady.statuses() == cut.statuses() == ["pass"] * 3
    assert cut.attempts()[:3] == [1, 1, 1]
    failure = results_in(faulty.out)["cases"][2]
    assert (faulty.out / failure["images"]["actual"]).read_bytes().startswith(b"\x89PNG")
    assert json.loads((faulty.out / failure["values"]).read_text())["lanes"]
    assert "FAIL" in (faulty.out / "runner.log").read_text()
    page = (rack.out / "index.html").read_text()
    assert "Other GPU" in page
    assert "left out" not in page
    assert len(list(rack.out.glob("devices/*.html"))) == 3
    assert not list(rack.storage.iterdir())


def test_runs_resume_after_a_restart_that_keeps_or_loses_the_files(rack):
    boards = [rack.ssh(host, HANGS_ONCE) for host in ("one", "two")]
    process = rack.start()
    for board in boards:
        board.wait_for_copy()
        board.wait_for_case(1)
        board.cable.state = "cut"
    rack.kill(signal.SIGKILL)
    wait_until(lambda: not rack.processes())
    kept, lost = rack.storage.iterdir()
    (kept / "tileproof").write_bytes(b"")  # As a power cut can leave it.
    shutil.rmtree(lost)
    for board in boards:
        board.cable.state = "up"
    assert rack.finish(process, exit_code=0).stderr.count("cut off; resuming") == 2
    for board in boards:
        assert board.statuses() == ["pass", "pass"]
        assert board.attempts() == [1, 2]
        assert (board.out / "images/A.a.subpass/sphere.png").is_file()


def test_dead_devices_do_not_stop_the_rest_and_resume_finishes_them(rack):
    cases = {"A.a/subpass": "pass", "A.b/subpass": "pass", "A.c/subpass": "pass"}
    alive, off, mute = (rack.ssh(host, cases) for host in ("alive", "off", "mute"))
    off.cable.state, mute.cable.state = "cut", "mute"
    done = rack.run("--wait", 0, "--split", exit_code=3)
    assert "ssh:alive: PASS" in done.stdout
    assert "ssh:off: NOT RUN: unreachable" in done.stdout
    assert "ssh:mute: NOT RUN: unreachable: no answer for 5 s" in done.stdout
    assert "ssh-off" in (rack.out / "index.html").read_text()

    alive.cable.state, off.cable.state, mute.cable.state = "cut", "up", "up"
    rack.run("--split", "--resume")
    assert [board.attempts() for board in rack.boards] == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert len(list(rack.out.glob("devices/*.html"))) == 1
    assert "left out" not in (rack.out / "index.html").read_text()
