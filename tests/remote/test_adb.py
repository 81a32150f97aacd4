"""`tileproof-lab remote` through the real adb program, on stand-in phones."""

import os
import subprocess

import pytest
from machine import results_in

ONE_CASE = {"A.a/subpass": "pass"}


def test_the_stand_in_gives_what_adb_documents(rack):
    def adb(serial, *words):
        done = subprocess.run(
            ["adb", "-s", serial, "shell", *words],
            env=os.environ | rack.adb.variables,
            input="",
            capture_output=True,
            text=True,
            check=False,
        )
        return done.returncode, done.stdout, done.stderr.partition("\n")[0].partition(": ")[2]

    for state in ("device", "offline", "unauthorized"):
        rack.phone(state, ONE_CASE, state=state)
    assert adb("device", "echo out; echo sh: err >&2; exit 7") == (7, "out\n", "err")
    assert adb("device", "kill -9 $$")[0] == 137
    assert adb("device", "echo", "a   b;", "echo", "$((1+1))") == (0, "a b\n2\n", "")
    assert adb("offline", "true") == (1, "", "device offline")
    assert adb("unauthorized", "true") == (1, "", "device unauthorized.")
    assert adb("absent", "true") == (1, "", "device 'absent' not found")


def test_a_phones_tar_cannot_give_files_away(rack, tmp_path):
    (tmp_path / "tileproof").touch()
    subprocess.run(["tar", "-cf", "packed", "tileproof"], cwd=tmp_path, check=True)
    tar = rack.adb.tools / "tar"
    done = subprocess.run([tar, "-xf", "packed"], cwd=tmp_path, capture_output=True, check=False)
    assert (done.returncode, b"chown" in done.stderr) == (1, True)
    rack.phone("phone", ONE_CASE)
    rack.run()


def test_each_phone_that_cannot_run_says_why(rack):
    rack.phone("good", ONE_CASE)
    rack.phone("locked", ONE_CASE, state="unauthorized")
    rack.phone("asleep", ONE_CASE, state="offline")
    rack.phone("ancient", ONE_CASE, features="")
    rack.phone("driverless", {**ONE_CASE, "open": "refuse"})
    rack.phone("lacking", {"A.a/subpass": "skip"})
    done = rack.run("adb:absent", "--wait", 0, "--timeout", 1, exit_code=3)
    lines = dict(line.split(": ", 1) for line in done.stdout.splitlines() if line[:4] == "adb:")
    assert lines["adb:good"].startswith("PASS")
    assert "confirmation dialog" in lines["adb:locked"]
    assert lines["adb:asleep"].endswith("device offline")
    assert "only supports allocating a pty" in lines["adb:ancient"]
    assert lines["adb:driverless"] == "NOT RUN: no Vulkan device"
    assert lines["adb:lacking"].startswith("NOTHING CHECKED")
    assert lines["adb:absent"].endswith("device 'absent' not found")


def test_unplugging_halfway_through_each_kind_of_command_loses_nothing(rack, monkeypatch):
    during = ["results.json", "without-results", "unpack", "--version", "1", "pack"]
    phone = rack.phone("flaky", {"A.a/subpass": "big+picture"}, unplug_during=during)
    monkeypatch.setattr("tileproof_lab.remote.slot._FILES_PER_PULL", 1)
    rack.run()
    assert not phone.phone.unplug_during
    assert phone.attempts() == [1]
    for name in ("big", "sphere"):
        assert (phone.out / f"images/A.a.subpass/{name}.png").read_bytes()[-8:-4] == b"IEND"


def test_a_phone_gets_the_first_runner_that_works_on_it(rack, tmp_path):
    foreign = tmp_path / "foreign"
    header = rack.runner.read_bytes()[:4096]
    foreign.write_bytes(header[:18] + b"\x16\x00" + header[20:])  # For IBM's s390.
    phone = rack.phone("phone", ONE_CASE)
    assert "no --runner works" in rack.run(runners=[foreign], exit_code=3).stdout
    rack.run(runners=[foreign, rack.runner])
    assert phone.statuses() == ["pass"]


@pytest.mark.parametrize("kind", ["phone", "ssh"])
def test_hostile_words_stay_text(rack, tmp_path, kind):
    # Were any shell to obey these, the file would appear.
    proof = tmp_path / "obeyed"
    hostile = f"""a'b"c; : >{proof}; $(: >{proof}) `: >{proof}` \\ * [bold]é"""
    file_name = hostile.replace(str(proof), proof.name)
    rack.storage = tmp_path / file_name
    if kind == "phone":
        rack.phone(f"../{hostile}", ONE_CASE)
        strangers = []
    else:
        rack.ssh("board", ONE_CASE)
        strangers = [f"ssh:{hostile}", f"ssh:-oProxyCommand=touch {proof}"]
    caselist = tmp_path / f"list {file_name}"
    caselist.write_text("A.a/subpass\n")
    glob = f"*:{hostile.replace('-', '_').replace(': ', 'true ')}\n"
    done = rack.run(
        *strangers,
        *("--wait", 0, "--filter", glob, "--caselist", caselist, "--layout", caselist),
        f"--env=TILEPROOF_FAULT={hostile}",
        exit_code=3 if strangers else 0,
    )
    assert not any(tmp_path.rglob(proof.name))
    assert hostile in done.stdout
    (folder,) = (file.parent for file in rack.out.glob("*/results.json"))
    results = results_in(folder)
    assert results["run"]["selection"]["filter"] == [glob]
    assert results["device"]["simulation"] == hostile
    assert results["suite"]["layout"] == {"name": "own", "hash": "A.a/subpass\n"}
