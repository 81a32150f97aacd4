"""Under a preloaded library that keeps a descriptor, or a thread too, as a driver's shim may."""

import fcntl
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from machine import RUNNER, environment, results_in


@pytest.fixture(scope="module", params=["descriptor", "thread"])
def library(request, tmp_path_factory):
    file = tmp_path_factory.mktemp("preloaded") / "preloaded.so"
    flags = ["-shared", "-fPIC", f"-DKEEPS_A_THREAD={int(request.param == 'thread')}"]
    subprocess.run(["cc", *flags, Path(__file__).with_name("preloaded.c"), "-o", file], check=True)
    return str(file)


def dynamic_loader():
    return re.search(rb"/[\w/-]*/ld-linux[\w.-]*", RUNNER.read_bytes()[:4096])[0].decode()


@pytest.mark.parametrize("through_the_loader", [False, True])
@pytest.mark.parametrize(
    "words",
    [
        "devices",
        "run --out out --filter Decal.blending/subpass_rgba8",
        "measure --out out --only budget",
    ],
)
def test_every_command_that_loads_a_driver_works(tmp_path, library, through_the_loader, words):
    launcher = (
        [dynamic_loader(), "--preload", library]
        if through_the_loader
        else ["env", f"LD_PRELOAD={library}"]
    )
    command = [*launcher, RUNNER, *words.split()]
    done = subprocess.run(
        command, cwd=tmp_path, env=environment(), capture_output=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert (tmp_path / "preloaded.calls").read_text()
    if words.startswith("run"):
        assert [case["status"] for case in results_in(tmp_path / "out")["cases"]] == ["pass"]


def test_a_crash_is_still_pinned_on_its_case_call_and_mode(scripted, library):
    scripted.script({"open": "turnip", "A.a/subpass": "gpu+gmem:segv", "A.b/subpass": "pass"})
    assert scripted.run(variables={"LD_PRELOAD": library}).returncode == 1
    crashed, passed = scripted.results()["cases"]
    assert (crashed["call"], crashed["modes"]) == (
        "vkQueueSubmit",
        {"direct": "pass", "tiled": "crash"},
    )
    assert f"LD_PRELOAD={library} " in crashed["reproduce"]
    assert passed["status"] == "pass"


def test_a_resumed_worker_has_the_options_of_the_first(scripted, library):
    scripted.script({"A.a/subpass": "hang pass"})
    (scripted.folder / "bundle").write_text("own")
    variables = {"LD_PRELOAD": library}
    options = "--validate", "--layout", "bundle"
    process = scripted.run_until("A.a/subpass", *options, variables=variables)
    process.terminate()
    process.communicate()
    assert scripted.run("--resume", variables=variables).returncode == 0
    assert scripted.results()["device"]["layers"] == ["validation"]


def test_a_worker_holds_no_lock_and_dies_with_the_supervisor(scripted, library):
    scripted.script({"A.a/subpass": "spawn+sleep1+hang"})
    process = scripted.run_until("A.a/subpass", variables={"LD_PRELOAD": library})
    scripted.wait_until(lambda: len(scripted.processes()) == 3)
    process.kill()
    process.wait()
    # The driver's own child is left, with all that the worker had open.
    scripted.wait_until(lambda: len(scripted.processes()) == 1)
    folder = os.open(scripted.out, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
    finally:
        os.close(folder)
        os.kill(int(scripted.processes()[0]), signal.SIGKILL)
        process.communicate()


def test_a_worker_gets_the_frames_of_each_round(scripted, library):
    scripted.script({"seed_7": "skip"})
    command = "explore", "--out", scripted.out, "--frames", 1050, "--overwrite"
    assert scripted(*command, variables={"LD_PRELOAD": library}).returncode == 0
    preloaded = scripted.results()["explored"]
    scripted(*command)
    assert preloaded == scripted.results()["explored"]
