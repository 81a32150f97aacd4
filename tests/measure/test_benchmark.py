import json
import shlex

import pytest
from machine import RUNNER, environment, results_in, tileproof
from tileproof_lab.cli import app
from typer.testing import CliRunner

CASES = "Decal.keeps_packed_byte/*_write_mask"


def benchmark(*arguments):
    return CliRunner().invoke(app, ["benchmark", *map(str, arguments)], env=environment())


@pytest.fixture(scope="module")
def real_results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    assert tileproof("run", "--out", folder, "--filter", CASES).returncode == 0
    return results_in(folder)


def test_the_figures_of_a_folder(tmp_path, real_results):
    names = ("compile", "gpu", "reference", "comparison", "output")
    run = real_results["run"] | {
        "seconds": 3,
        "cpu_seconds": 20,
        "peak_memory_bytes": 123_400_000,
        "phases": {name: {"seconds": 9, "cpu_seconds": 5 - i} for i, name in enumerate(names)},
        "selection": real_results["run"]["selection"] | {"repeat": 2},
    }
    text = json.dumps(real_results | {"run": run}, indent=1).replace("\n", "\r\n")
    (tmp_path / "results.json").write_text(text, encoding="utf-8-sig")
    lines = {" ".join(line.split()) for line in benchmark("--results", tmp_path).output.split("\n")}
    # Five paths ran twice, and tile_image was skipped.
    assert lines >= {
        "driver compile 9.00 5.00 25.0%",
        "the rest 5.00 25.0%",
        "Wall time 3.00 s",
        "Mean per case 300.00 ms",
        "Own share of CPU 30.0%",
        "Peak memory 123 MB",
    }


def test_a_run_has_the_shader_cache_off(tmp_path):
    wrapper = tmp_path / "runner"
    wrapper.write_text(
        f'#!/bin/sh\n[ "$MESA_SHADER_CACHE_DISABLE $__GL_SHADER_DISK_CACHE" = "true 0" ] &&\n'
        f'exec {shlex.quote(str(RUNNER))} "$@"\n'
    )
    wrapper.chmod(0o755)
    done = benchmark("--runner", wrapper, "--", "--filter", CASES)
    assert done.exit_code == 0, done.output
    assert "5 cases ran, 0 of them failing, and 1 were skipped" in done.output


def test_what_cannot_be_timed_is_refused(tmp_path, real_results):
    def refusal(*arguments):
        done = benchmark(*arguments)
        assert done.output.count("\n") == 1
        return done.exit_code

    assert refusal("--results", tmp_path) == 2
    assert refusal("--runner", RUNNER, "--", "--filter", "Nothing.*") == 2
    (tmp_path / "results.json").write_text(json.dumps(real_results | {"complete": False}))
    assert refusal("--results", tmp_path) == 3
    assert refusal("--results", tmp_path, "--", "--quick") == 2
