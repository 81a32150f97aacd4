"""Explaining, lone frames and exploring from afar."""

import json
import shlex
import subprocess

import pytest
from machine import DRIVERS, RUNNER, environment
from remote.loopback_sshd import wait_until
from reports.folders import FAIL, PARITY, cause, explained, explored, results, write
from tileproof_lab.remote.causes_mirror import Causes
from tileproof_lab.remote.device import parse
from tileproof_lab.remote.link import DeviceError
from tileproof_report.advice import advise
from tileproof_report.device.report import page as device_page
from tileproof_report.record import load

FRAME = "images/a/frame.json"


class StandIn:
    """A runner that notes its words and what it was given, and leaves the files in `leaves`."""

    def __init__(self, folder):
        self.file, self.leaves, self.seen = (folder / n for n in ("stand-in", "leaves", "seen"))
        self.hold = folder / "hold"
        self.seen.mkdir()
        self.file.write_text(
            f'#!/bin/sh\n[ "$1" = --version ] && exit\nhere={shlex.quote(str(folder))}\n'
            'copy() { mkdir -p "$2"; tar -cf - -C "$1" . | tar -xof - -C "$2"; }\n'
            'echo "$*" >>"$here/words"; copy . "$here/seen"; copy "$here/leaves" results\n'
            'while [ -e "$here/hold" ]; do sleep 0.05; done\n'
            'copy "$here/leaves" results; exit 1\n'
        )

    def leave(self, content, *frames):
        write(self.leaves, content)
        for frame in frames:
            file = self.leaves / frame
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("frame")
            file.with_suffix(".txt").write_text("outline")

    @property
    def words(self):
        return sorted(self.file.with_name("words").read_text().splitlines())


@pytest.fixture
def stand_in(rack, tmp_path):
    runner = StandIn(tmp_path)
    rack.runner = runner.file
    return runner


def failing():
    return results({PARITY: FAIL | {"frame": FRAME}})


def files_in(folder):
    return {str(each.relative_to(folder)) for each in folder.rglob("*") if each.is_file()}


def test_causes_come_home_and_go_with_their_run(rack, stand_in):
    phone = rack.phone("phone", {})
    stand_in.leave(explained(failing(), cause([PARITY], "msaa")), FRAME, "causes/1.json")
    done = rack.run("--explain-seconds", "7", exit_code=1)
    assert "1 failing of 75 checked; 1 cause\n" in done.stdout
    assert "--explain-seconds 7" in stand_in.words[0]
    assert files_in(phone.out) == files_in(stand_in.leaves) | {"runner.log"}
    [entry] = json.loads((rack.out / "fleet.json").read_text())["devices"]
    assert entry["conditional_paths"] == {"subpass": ["msaa"]}

    (phone.out / "causes/mine.txt").touch()
    stand_in.leave(results())
    rack.run("--overwrite")
    assert files_in(phone.out) == {"results.json", "runner.log", "causes/mine.txt"}
    (phone.out / "causes.json").write_text("{}")
    assert "not written by tileproof" in rack.run("--overwrite", exit_code=2).output


def test_a_host_that_left_during_the_explaining_collects_it(rack, stand_in):
    phone, content = rack.phone("phone", {}), failing()
    stand_in.leave(explained(content, finished=False), FRAME)
    stand_in.hold.touch()
    process = rack.start()
    wait_until((phone.out / "causes.json").exists)
    assert process.poll() is None
    process.kill()
    process.communicate()
    stand_in.leave(explained(content, cause([PARITY], "msaa")), "causes/1.json")
    stand_in.hold.unlink()
    assert "1 cause\n" in rack.run("--resume", exit_code=1).stdout
    assert ((phone.out / "causes/1.txt").exists(), len(stand_in.words)) == (True, 1)


def test_explain_gives_the_device_back_what_it_no_longer_has(rack, stand_in):
    phone, content = rack.phone("phone", {}), failing()
    assert "no run of adb:phone" in rack.run("--explain", exit_code=2).stderr
    half = {"case": PARITY, "frame": "causes/half.json"}
    stand_in.leave(explained(content, finished=False, under_way=half), FRAME, half["frame"])
    assert "--explain goes on" in rack.run(exit_code=1).stdout
    assert not any(rack.storage.iterdir())
    assert "PARTLY EXPLAINED" in rack.run("--explain", exit_code=3).stdout
    assert {"results.json", "causes.json", FRAME, half["frame"]} <= files_in(
        stand_in.seen / "results"
    )

    stand_in.leave(explained(content, cause([PARITY], "msaa")), "causes/1.json")
    assert "EXPLAINED: 1 cause" in rack.run("--explain", "--explain-seconds=9", exit_code=1).stdout
    assert stand_in.words[0].startswith("explain --out results --explain-seconds=9")
    assert files_in(phone.out / "causes") == {"1.json", "1.txt"}
    assert "msaa" in (rack.out / "fleet.json").read_text()
    phone.phone.state = "offline"
    assert "EXPLAINED: 1 cause" in rack.run("--explain", exit_code=1).stdout


def test_a_frame_is_pushed_unless_the_run_could_replace_it(rack, stand_in, tmp_path):
    rack.phone("phone", {})
    stand_in.leave(failing())
    (frame := tmp_path / "small.json").write_text("mine")
    rack.run("--frame", frame, "--path", "sampled", exit_code=1)
    assert stand_in.words == ["run --out results --resume --path sampled --jobs=1 --frame=frame"]
    assert (stand_in.seen / "frame").read_text() == "mine"
    frame.write_text("another")
    assert "other --frame file" in rack.run("--frame", frame, "--resume", exit_code=2).stderr
    inside = frame.rename(rack.out / "small.json")
    assert "could replace it" in rack.run("--frame", inside, "--overwrite", exit_code=2).stderr


def test_exploring_is_split_over_the_rack(rack, stand_in):
    rack.phone("a", {})
    rack.phone("b", {})
    stand_in.leave(explored(results()))
    done = rack.run("--explore", "--split", "--seed=3")
    assert "adb:b: PASS: nothing failing of 500 checked" in done.stdout
    assert stand_in.words == [
        f"explore --out results --resume --seed=3 --jobs=1 --shard {index}/2" for index in (1, 2)
    ]
    assert "other run options" in rack.run("--split", "--seed=3", "--resume", exit_code=2).stderr


def test_the_real_runner_explains_from_the_hosts_copy_and_judges_the_small_frame(rack, tmp_path):
    subprocess.run(["strip", "-o", tmp_path / "real", RUNNER], check=True)
    rack.runner, board = tmp_path / "real", rack.ssh("board", {})
    variables = environment(fault="readback_stops").items()
    env = [f"--env={k}={v}" for k, v in variables if k.startswith(("VK_", "TILEPROOF_FAULT"))]
    rack.run(*env, "--filter=RoundTrip.class_by_mask/subpass", "--explain-seconds=0", exit_code=1)
    assert "EXPLAINED: 1 cause" in rack.run(*env, "--explain", exit_code=1).stdout
    advice = advise(load(board.out))
    assert (advice.causes[0].found.any_frame, advice.unexplained) == (True, 0)
    page = device_page(load(board.out), advice)
    assert ("missing from" in page, "fragment shader" in page) == (False, True)

    frame = board.out / advice.causes[0].found.frame
    rack.out = tmp_path / "alone"
    healthy = f"--env=VK_DRIVER_FILES={DRIVERS['lavapipe26']}"
    assert "nothing failing of 1 checked" in rack.run(healthy, "--frame", frame).stdout


@pytest.mark.parametrize("frame", ["causes/../../c.json", "/c.json", "results.json", "causes"])
def test_a_device_names_no_small_frame_outside_its_folder(frame):
    content = explained({}, cause([], frame=frame))["explanation"] | {"format": 1, "run": "a"}
    with pytest.raises(DeviceError, match="not a file among its frames"):
        parse(json.dumps(content).encode(), Causes, "causes.json")
