"""A folder into which frames are exported, and in which their programs are built and run."""

import re
import subprocess
from pathlib import Path

import pytest
from machine import BUILD, environment, tileproof

VALIDATION = {
    "VK_LAYER_VALIDATE_SYNC": "1",
    "VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC": "1",
    "VK_LAYER_REPORT_FLAGS": "error,warn",
}


class Exports:
    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "repro"

    def frame_of(self, case, *arguments):
        """The last of the case's frames."""
        done = tileproof("frames", "--out", self.folder / "frames", "--filter", case, *arguments)
        assert done.returncode == 0, done.stderr
        return Path(done.stdout.splitlines()[-1])

    def attempt(self, frame, *arguments, **machine):
        return tileproof("export", frame, "--out", self.out, *arguments, **machine)

    def export(self, frame, *arguments, **machine):
        done = self.attempt(frame, *arguments, **machine)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def text(self, name):
        return (self.out / name).read_text()

    def compile(self, compiler, *arguments):
        command = [compiler, "-std=c++20", "-Wall", "-Wextra", f"-I{BUILD / 'deps' / 'vulkan'}"]
        done = subprocess.run(
            [*command, "repro.cpp", *arguments],
            cwd=self.out,
            capture_output=True,
            text=True,
            check=False,
        )
        assert (done.returncode, done.stderr) == (0, "")

    def build(self):
        # conda's validation layer cannot load beside the system's older C++ library.
        libraries = ["-pthread", "-l:libvulkan.so.1", "-static-libstdc++", "-static-libgcc"]
        self.compile("g++", *libraries, "-o", "repro")

    def run(self, *arguments, variables=None, **machine):
        return subprocess.run(
            [self.out / "repro", *arguments],
            env=environment(**machine) | (variables or {}),
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )

    def assert_passes_under_validation(self, fault=None):
        layers = "VK_LAYER_KHRONOS_validation" + (":VK_LAYER_TILEPROOF_fault" if fault else "")
        variables = VALIDATION | {"VK_INSTANCE_LAYERS": layers, "VK_LOADER_DEBUG": "layer"}
        done = self.run(variables=variables, fault=fault)
        assert done.returncode == 0, done.stdout
        assert re.search("Insert.* instance layer .?VK_LAYER_KHRONOS_validation", done.stderr)
        known = re.search("whose IDs end in (.*)", self.text("README.md"))
        endings = tuple(re.findall("`(.*?)`", known[1])) if known else ()
        messages = re.findall(r"Validation [\w ]+: \[ (\S+) ]", done.stdout + done.stderr)
        assert [each for each in messages if not each.endswith(endings)] == [], done.stdout
        assert "\nright " in done.stdout


@pytest.fixture
def exports(tmp_path):
    return Exports(tmp_path)
