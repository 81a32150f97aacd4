"""A nightly `remote --overwrite`: what it keeps, and that yesterday's results never pass."""

import json
import shutil
import subprocess

import pytest
from machine import BUILD, results_in

HEALTHY = {"A.a/subpass": "picture", "A.b/subpass": "pass"}


def gate(rack, phone):
    command = [BUILD / "bin/tileproof-report", "gate", rack.folder / "baseline", phone.out]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture
def phone(rack):
    """With a baseline, and with last night's results, which have passed the gate."""
    phone = rack.phone("phone", HEALTHY)
    rack.run()
    shutil.copytree(phone.out, rack.folder / "baseline")
    rack.run("--overwrite")
    assert gate(rack, phone).returncode == 0
    return phone


def results_and_pictures(phone):
    files = [phone.out / "results.json", *phone.out.glob("images/*/*")]
    return {file: file.read_bytes() for file in files}


def assert_kept_and_blocked(rack, phone, before, reason):
    assert results_and_pictures(phone) == before
    assert not list(phone.out.glob("gate.*"))
    assert reason in json.loads((phone.out / "run.attempt.json").read_text())["reason"]
    blocked = gate(rack, phone)
    assert (blocked.returncode, reason in blocked.stdout) == (1, True)


@pytest.mark.parametrize(
    ("state", "opening", "words", "exit_code", "reason"),
    [
        ("offline", "pass", [], 3, "device offline"),
        ("device", "refuse", [], 3, "no Vulkan device"),
        ("device", "segv", ["--timeout=1"], 3, "while opening the device"),
        ("device", "pass", ["--filter=B.*"], 2, "matches no case"),
    ],
)
def test_results_stay_and_block_until_a_run_begins(
    rack, phone, state, opening, words, exit_code, reason
):
    before = results_and_pictures(phone)
    phone.phone.state = state
    phone.follow({**HEALTHY, "open": opening})
    rack.run("--overwrite", "--wait=0", *words, exit_code=exit_code)
    assert_kept_and_blocked(rack, phone, before, reason)
    assert reason in (rack.out / "index.html").read_text()

    phone.phone.state = "device"
    phone.follow(HEALTHY)
    rack.run(*(["--resume", *words] if exit_code == 3 else ["--overwrite"]))
    assert phone.attempts() == [3, 3]  # Yesterday's results were not taken for finished ones.
    assert gate(rack, phone).returncode == 0


def test_a_host_that_dies_before_any_result_leaves_no_pass(rack, phone):
    before = results_and_pictures(phone)
    phone.follow({**HEALTHY, "open": "hang"})
    process = rack.start("--overwrite")
    phone.wait_for_case(2)
    process.kill()
    process.communicate()
    assert_kept_and_blocked(rack, phone, before, "nothing has come from it")


def test_a_mistyped_target_destroys_nothing(rack, phone):
    before = results_and_pictures(phone)
    rack.boards.clear()
    rack.run("adb:phoen", "--overwrite", "--wait=0", exit_code=3)
    assert_kept_and_blocked(rack, phone, before, "it was not a target")
    assert not (rack.out / "index.html").exists()


def test_only_our_own_files_are_removed(rack, phone):
    names = ["notes.txt", "junit.xml", "gate.md", "results.json.new", "images/A.a.subpass/mine.png"]
    foreign = [phone.out / name for name in names]
    foreign += [rack.out / "devices/mine.html", rack.out / "remote.json.new"]
    for file in foreign:
        file.write_text("mine")
    phone.follow({"A.a/subpass": "pass", "open": "upgraded"})
    rack.run("--overwrite")
    assert [file.read_text() for file in foreign] == ["mine"] * len(foreign)
    assert results_in(phone.out)["device"]["driver_info"] == "2.0"
    assert not (phone.out / "images/A.a.subpass/sphere.png").exists()
    assert not (phone.out / "gate.html").exists()
    assert len(list(rack.out.glob("devices/*.html"))) == 2


@pytest.mark.parametrize("name", ["index.html", "fleet.json", "adb-phone/results.json"])
def test_another_tools_file_is_refused_before_anything_runs(rack, name):
    phone = rack.phone("phone", HEALTHY)
    rack.run()
    (rack.out / name).write_text('{"mine": true}')
    assert "not written by tileproof" in rack.run("--overwrite", exit_code=2).stderr
    assert (rack.out / name).read_text() == '{"mine": true}'
    assert phone.attempts() == [1, 1]
