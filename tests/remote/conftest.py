"""A rack of devices that run tests/runner's scripted suite, and `tileproof-lab remote` on it."""

import os
import signal
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from machine import BUILD, results_in
from remote.adb_stand_in import AdbStandIn, Phone
from remote.loopback_sshd import Cable, running_sshd, wait_until
from tileproof_lab.cli import app
from typer.testing import CliRunner


class Board:
    """One device: what its cases do, and what has become of them."""

    def __init__(self, rack, name, steps):
        self.rack = rack
        self.name = name
        self.script = rack.folder / f"script{len(rack.boards)}"
        self.follow(steps)
        self.out = rack.out / name.replace(":", "-")
        rack.boards.append(self)

    def follow(self, steps):
        self.names = list(steps)
        self.script.write_text("".join(f"{case} {words}\n" for case, words in steps.items()))

    def attempts(self):
        counters = (Path(f"{self.script}.{line}") for line in range(len(self.names)))
        return [counter.stat().st_size if counter.exists() else 0 for counter in counters]

    def wait_for_case(self, line):
        wait_until(lambda: self.attempts()[line])

    def wait_for_copy(self):
        """Until the host has the result of at least one case."""
        wait_until(lambda: (self.out / "results.json").exists() and self.statuses())

    def statuses(self):
        return [case["status"] for case in results_in(self.out)["cases"]]


class Rack:
    def __init__(self, folder, sshd, runner, stack):
        self.runner = runner
        self.folder = folder
        self.sshd = sshd
        self.stack = stack
        self.out = folder / "out"
        self.storage = folder / "storage"
        self.adb = stack.enter_context(AdbStandIn(folder))
        self.boards = []
        self.hosts = ""
        stack.callback(self.kill, signal.SIGKILL)

    def ssh(self, host, steps):
        board = Board(self, f"ssh:{host}", steps)
        board.cable = self.stack.enter_context(Cable(self.sshd.port))
        self.hosts += f"Host {host}\nPort {board.cable.port}\nSetEnv SCRIPT={board.script}\n"
        return board

    def phone(self, serial, steps, **traits):
        board = Board(self, f"adb:{serial}", steps)
        board.phone = self.adb.phones[serial] = Phone({"SCRIPT": str(board.script)}, **traits)
        return board

    def _words(self, words, runners=None):
        runners = runners or [self.runner]
        config = self.folder / "ssh_config"
        config.write_text(self.hosts + self.sshd.client_settings())
        command = ["remote", "--out", self.out, "--ssh-config", config]
        command += ["--device-folder", self.storage, *(f"--runner={file}" for file in runners)]
        command += [*(board.name for board in self.boards), *words]
        return [*map(str, command), *([] if "--measure-only" in words else ["--jobs=1"])]

    def run(self, *words, exit_code=0, **options):
        """In this process, which saves the start of another."""
        words = self._words(words, **options)
        done = CliRunner().invoke(app, words, env=self.adb.variables, catch_exceptions=False)
        assert done.exit_code == exit_code, done.output
        return done

    def start(self, *words, stderr=subprocess.PIPE):
        process = subprocess.Popen(
            [BUILD / "bin/tileproof-lab", *self._words(words)],
            env=os.environ | self.adb.variables | {"TERM": "xterm"},
            text=True,
            stdout=subprocess.PIPE,
            stderr=stderr,
        )
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    @staticmethod
    def finish(process, exit_code):
        stdout, stderr = process.communicate(timeout=120)
        assert process.returncode == exit_code, f"{stdout}{stderr}"
        assert "Traceback" not in (stderr or ""), stderr
        return subprocess.CompletedProcess(process.args, exit_code, stdout, stderr)

    def processes(self):
        """Those that work in the devices' storage, which only this test's runs do."""
        found = []
        for link in Path("/proc").glob("[0-9]*/cwd"):
            with suppress(OSError):
                if link.readlink().is_relative_to(self.storage):
                    found.append(int(link.parent.name))
        return sorted(found)

    def kill(self, number):
        for pid in self.processes():
            with suppress(ProcessLookupError):
                os.kill(pid, number)


@pytest.fixture(scope="session")
def sshd(tmp_path_factory):
    with running_sshd(tmp_path_factory.mktemp("sshd")) as server:
        yield server


@pytest.fixture(scope="session")
def runner(tmp_path_factory):
    """Stripped, because the tests push it many times."""
    file = tmp_path_factory.mktemp("runner") / "tileproof"
    subprocess.run(["strip", "-o", file, BUILD / "tests/runner/scripted_tileproof"], check=True)
    return file


@pytest.fixture
def rack(tmp_path, sshd, runner):
    with ExitStack() as stack:
        yield Rack(tmp_path, sshd, runner, stack)
