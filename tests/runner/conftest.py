"""The runner, linked with scripted_suite.cpp in place of the cases and Vulkan."""

import json
import os
import subprocess
import time
from pathlib import Path

import jsonschema
import pytest
from machine import BUILD, ROOT, results_in

SCHEMA = json.loads((ROOT / "docs" / "results.schema.json").read_text())


def valid_results(folder):
    results = results_in(folder)
    jsonschema.Draft202012Validator(SCHEMA).validate(results)
    modes = set(results["run"].get("rendering", {}).get("modes", []))
    lacks_a_mode = any(modes - case.get("modes", {}).keys() for case in results["cases"])
    has_run_all = not results["not_run"] and not lacks_a_mode
    # An exploration may have another round to come.
    assert results["complete"] == has_run_all or (has_run_all and "explored" in results)
    return results


class Scripted:
    program = BUILD / "tests" / "runner" / "scripted_tileproof"

    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "out"
        self.file = folder / "script"
        self.environment = {"PATH": os.environ["PATH"], "SCRIPT": str(self.file)}
        self.started = []
        self.script({"A.a/subpass": "pass"})

    def script(self, lines):
        """Sets what each name does at each attempt, and forgets the attempts so far."""
        self.names = list(lines)
        self.file.write_text("".join(f"{name} {words}\n" for name, words in lines.items()))
        for counter in self.folder.glob("script.*"):
            counter.unlink()

    def attempts(self, name):
        counter = Path(f"{self.file}.{self.names.index(name)}")
        return counter.stat().st_size if counter.exists() else 0

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.005)

    def start(self, *arguments, variables=None, **options):
        process = subprocess.Popen(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment | (variables or {}),
            encoding="utf-8",
            errors="surrogateescape",
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )
        self.started.append(process)
        return process

    def __call__(self, *arguments, **options):
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=60)
        assert "Sanitizer" not in (stderr or "") or "DEADLYSIGNAL" in stderr, stderr
        assert "runtime error" not in (stderr or ""), stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def run(self, *arguments, jobs=1, **options):
        return self("run", "--out", self.out, "--jobs", jobs, *arguments, **options)

    def run_until(self, name, *arguments, **options):
        """Starts a run, and returns its process once the case has begun."""
        process = self.start("run", "--out", self.out, "--jobs", 1, *arguments, **options)
        self.wait_until(lambda: self.attempts(name) > 0)
        return process

    def results(self):
        return valid_results(self.out)

    def cases(self):
        return {case["name"]: case for case in self.results()["cases"]}

    def frame_of(self, case):
        """What the scripted suite puts in a frame file: the case, the frame's number, a format."""
        assert case["frame"] == f"images/{case['name'].replace('/', '.')}/frame.json"
        return json.loads((self.out / case["frame"]).read_text())

    def statuses(self):
        return [case["status"] for case in self.results()["cases"]]

    def processes(self):
        """The living processes that were started in this folder."""
        found = []
        for link in Path("/proc").glob("[0-9]*/cwd"):
            try:
                if link.readlink() == self.folder:
                    found.append(link.parent.name)
            except OSError:
                continue
        return found

    def wait_for_no_process(self):
        self.wait_until(lambda: not self.processes())


@pytest.fixture
def scripted(tmp_path):
    runner = Scripted(tmp_path)
    yield runner
    for process in runner.started:
        if process.returncode is None:
            process.kill()
            process.communicate()


@pytest.fixture
def schema():
    return SCHEMA


@pytest.fixture
def read_results():
    return valid_results


@pytest.fixture
def refused():
    """Checks that a command ended with this code and one line that has these words in it."""

    def check(process, code, *words):
        assert (process.returncode, process.stdout) == (code, ""), process.stderr
        (line,) = process.stderr.splitlines()
        assert line.startswith("tileproof: ")
        for word in words:
            assert word in line

    return check
