"""Stopping, resuming and refusing, which are the same over adb and ssh."""

import json
import os
import pty
import signal
from contextlib import suppress

import pytest
from tileproof_lab.remote import device
from tileproof_lab.remote.link import DeviceError
from tileproof_lab.remote.mirror import Results
from tileproof_lab.remote.target import Target

HANGS_ONCE = {"A.a/subpass": "pass", "A.b/subpass": "hang pass"}


def parse(content):
    return device.parse(content, Results, "results.json")


def refusal(rack, *words):
    (line,) = rack.run(*words, exit_code=2).stderr.splitlines()
    return line


def test_ctrl_c_stops_the_device_and_the_folder_is_then_guarded(rack):
    phone = rack.phone("phone", HANGS_ONCE)
    process = rack.start()
    phone.wait_for_case(1)
    assert "another run is writing" in refusal(rack, "--resume")
    process.send_signal(signal.SIGINT)
    done = rack.finish(process, exit_code=3)
    assert "INCOMPLETE: 1 not run" in done.stdout
    assert "waiting" not in done.stderr  # Starting the run did not hold the link.
    assert not rack.processes()
    assert phone.statuses() == ["pass"]

    assert "holds an earlier run" in refusal(rack)
    assert "other run options" in refusal(rack, "--resume", "--quick")
    rack.run("--resume")
    assert phone.attempts() == [1, 2]


def test_overwrite_stops_a_forgotten_run_even_with_only_busybox(rack):
    rack.adb.install(shell="busybox", toolbox="busybox")
    phone = rack.phone("phone", HANGS_ONCE)
    process = rack.start()
    phone.wait_for_case(1)
    process.kill()
    process.communicate()
    rack.run("--overwrite")
    assert phone.attempts() == [2, 2]
    assert not rack.processes()


def test_a_device_that_stays_away_keeps_its_results_and_runs_on(rack):
    phone = rack.phone("phone", {**HANGS_ONCE, "A.a/subpass": "sleep1100"})
    process = rack.start("--wait=0")
    phone.wait_for_copy()
    phone.phone.state = "offline"
    assert "INCOMPLETE: 1 not run, 0 failing so far; unreachable" in rack.finish(process, 3).stdout
    assert (rack.out / "index.html").is_file()

    phone.wait_for_case(1)
    waiter_and_runner = {int(file.read_text()) for file in rack.storage.glob("*/*.pid")}
    (worker,) = set(rack.processes()) - waiter_and_runner
    os.kill(worker, signal.SIGSEGV)  # Ends the hang.
    phone.phone.state = "device"
    rack.run("--resume", exit_code=1)
    assert phone.statuses() == ["pass", "flake"]  # A runner that was started anew would say pass.


def test_an_orderly_shutdown_is_resumed_and_a_terminal_shows_a_bar(rack):
    phone = rack.phone("[red]", HANGS_ONCE)
    screen, terminal = pty.openpty()
    process = rack.start(stderr=terminal)
    os.close(terminal)
    shown = b""
    while b"/2" not in shown:
        shown += os.read(screen, 4096)
    phone.wait_for_case(1)
    os.kill(int(next(rack.storage.glob("*/runner.pid")).read_text()), signal.SIGTERM)
    with os.fdopen(screen, "rb", buffering=0) as rest, suppress(OSError):
        rest.readall()
    rack.finish(process, exit_code=0)
    assert b"adb:[red]" in shown
    assert phone.attempts() == [1, 2]


def test_a_device_that_always_goes_down_is_given_up(rack, tmp_path):
    runner = tmp_path / "runner"
    runner.write_text('#!/bin/sh\n[ "$1" = --version ] || kill -9 $$\n')
    rack.phone("phone", HANGS_ONCE)
    assert "no case finished in 4 starts" in rack.run(runners=[runner], exit_code=3).stdout


def test_the_runners_refusal_is_passed_on_and_blocks_no_second_try(rack):
    rack.phone("phone", {"A.a/subpass": "fail", "A.b/subpass": "pass"})
    assert "REFUSED: --filter 'B.*' matches no case" in rack.run("--filter=B.*", exit_code=2).stdout
    assert "stopped at the first failure" in rack.run("--fail-fast", exit_code=1).stdout


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["board"], "'board' is not a target"),
        (["adb:"], "is not a target"),
        (["adb:a\x1b[2J"], "'adb:a\\x1b[2J' is not a target"),
        (["--quick"], "at least one target"),
        (["adb:a", "--quick", "adb:a"], "named twice"),
        (["adb:a", "--env", "-u"], "NAME=VALUE"),
        (["adb:a", "--caselist", "absent"], "absent: no such file"),
        (["adb:a", "--device-folder", "here"], "starts with /"),
        (["adb:a", "--wait", "nan"], "number of seconds"),
        (["adb:a", "--split", "--shard=1/2"], "not both"),
        (["adb:a", "--measure-only", "--split"], "runs no cases"),
        (["adb:a", "--measure-options", "'"], "No closing quotation"),
        (["adb:a", "--measure-options", "--device=1"], "give --device to remote itself"),
        (["adb:a", "--resume", "--overwrite"], "not both"),
        (["adb:a", "--explain", "--overwrite"], "--explain or --overwrite"),
        (["adb:a", "--explore", "--caselist=a"], "--explore or --caselist"),
        (["adb:a", "--frame=a", "--split"], "--frame or --split"),
    ],
)
def test_bad_usage_gets_one_line(rack, words, complaint):
    assert complaint in refusal(rack, *words)
    assert not rack.out.exists()


def test_a_folder_that_is_not_ours_is_left_alone(rack):
    (rack.out / "adb-a").mkdir(parents=True)
    assert "is in the way" in refusal(rack, "adb:a", "--overwrite")


@pytest.mark.parametrize(
    "content",
    ["{", '{"host": "mine"}', "[" * 200_000, f'{{"run_id": {"9" * 5000}}}'],
    ids=["cut", "foreign", "deep", "long"],
)
def test_a_record_that_cannot_be_read_gets_one_line(rack, content):
    rack.out.mkdir()
    (rack.out / "remote.json").write_text(content)
    assert "remote.json is damaged" in refusal(rack, "adb:a", "--overwrite")
    assert (rack.out / "remote.json").read_text() == content


def test_folder_names_are_plain_and_distinct():
    addresses = ["a", "a:5555", "a-5555", "a/5555", "..", "../..", "/", "é", "a" * 300, "a" * 301]
    names = {Target(f"adb:{address}").folder_name for address in addresses}
    assert len(names) == len(addresses)
    assert all(name.isascii() and "/" not in name and len(name) < 80 for name in names)


@pytest.mark.parametrize(
    ("path", "taken"),
    [("images/A.a.b/c.png", True), ("images/../../c", False), ("/c", False), ("images/c\n", False)],
)
@pytest.mark.parametrize("member", ["images", "values", "frame"])
def test_a_device_names_no_file_outside_its_folder(path, taken, member):
    content = one_failure(**{member: {"c": path} if member == "images" else path})
    if taken:
        assert parse(content).evidence.keys() - {f"{path}.txt"} == {path}
    else:
        with pytest.raises(DeviceError, match="not a file among its images"):
            parse(content)


def one_failure(file_format=2, **members):
    case = {"name": "A.a/b", "status": "crash", "blame": "driver", **members}
    results = {"format": file_format, "complete": True, "run": {"stopped": None}, "cases": [case]}
    return json.dumps(results).encode()


def test_a_torn_file_is_waited_out_and_a_newer_one_is_named():
    assert (parse(b""), parse(one_failure()[:30])) == (None, None)
    with pytest.raises(DeviceError, match="format 3 is newer"):
        parse(one_failure(file_format=3))


def test_a_driver_that_is_gone_at_a_resume_is_named_and_the_run_can_still_finish(rack):
    phone = rack.phone("phone", {**HANGS_ONCE, "open": "pass refuse pass"})
    process = rack.start()
    phone.wait_for_case(1)
    os.kill(int(next(rack.storage.glob("*/runner.pid")).read_text()), signal.SIGTERM)
    assert "1 not run, 0 failing so far; no Vulkan device" in rack.finish(process, 3).stdout
    rack.run("--resume")
    assert phone.attempts() == [1, 2, 3]


def test_a_refused_overwrite_lets_no_earlier_results_pass_for_new(rack):
    phone = rack.phone("phone", {"A.a/subpass": "pass"})
    rack.run()
    rack.run("--caselist", "absent.txt", exit_code=2)
    assert not (phone.out / "run.attempt.json").exists()
    rack.run("--overwrite", "--caselist", "absent.txt", exit_code=2)
    assert "absent.txt" in (phone.out / "run.attempt.json").read_text()
    assert phone.statuses() == ["pass"]


def test_overwrite_keeps_a_saved_report_and_another_tools_file(rack):
    phone = rack.phone("phone", {"A.a/subpass": "pass"})
    rack.run()
    [page] = (rack.out / "devices").iterdir()
    saved = page.with_name("for-the-vendor.html")
    saved.write_bytes(page.read_bytes())
    rack.run("--overwrite")
    assert saved.exists()

    theirs = phone.out / "measurements.replaced.json"
    theirs.write_text("{}")
    assert "not written by tileproof" in rack.run("--overwrite", exit_code=2).output
    assert theirs.read_text() == "{}"
