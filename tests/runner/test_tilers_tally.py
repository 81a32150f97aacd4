"""The last words of ci/tilers, on scripted results and a made-up trace."""

import subprocess
import sys

import pytest
from machine import ROOT

WAIVER = """[[waiver]]
case = "A.b"
device = "Scripted GPU"
reason = "The shim lacks a call."
ticket = "none"
expires = {}-01-01
"""


def traced(*, tiled="true", bins=4, step="paint", samples=1, draws=1):
    return (
        f"0 +0: end_cmd_buffer_annotation_rp str={step}, \n"
        f"0 +0: start_render_pass maxSamples={samples}, ubwc=y|y, numberOfBins={bins}, \n"
        f"0 +0: end_render_pass tiledRender={tiled}, drawCount={draws}, \n"
    )


def tally(scripted, year=2999):
    (waivers := scripted.folder / "waivers.toml").write_text(WAIVER.format(year))
    command = [sys.executable, ROOT / "tools/tilers/tally.py", waivers, scripted.out]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_each_count_of_passes_is_within_the_last(scripted):
    scripted.script({"open": "turnip", "A.a/subpass": "pass", "A.b/subpass": "skip"})
    scripted.run("--dry-run")
    assert tally(scripted).returncode == 3
    busy = {"step": "geometry", "samples": 4, "draws": 200}
    passes = [
        traced(tiled="false", **busy),
        traced(bins=3, **busy),
        traced(draws=0),
        traced(**busy),
        traced(draws=199),
        *[traced(step="geometry")] * 2,
        traced(samples=2),
    ]
    (scripted.out / "trace.txt").write_text("".join(passes))
    done = tally(scripted)
    assert done.returncode == 0
    assert "1 ran, 1 skipped, 0 crashed or failed" in done.stdout
    assert (
        "8 passes; 7 in tile memory; of those, 5 that draw in 4 bins or more; "
        "of those, 3 with a G-buffer, 2 with MSAA, 1 with 200 draws\n"
    ) in done.stdout


@pytest.mark.parametrize(
    ("cases", "year", "code"),
    [
        ({"A.b/subpass": "segv"}, 2999, 0),
        ({"A.b/subpass": "segv"}, 2000, 1),
        ({"A.b/subpass": "invalid"}, 2999, 1),
        ({"A.a/subpass": "segv"}, 2999, 1),
    ],
)
def test_only_a_valid_waiver_of_the_drivers_fault_lets_a_crash_through(scripted, cases, year, code):
    scripted.script(cases)
    scripted.run("--dry-run")
    done = tally(scripted, year)
    assert (done.returncode, "1 crashed or failed" in done.stdout) == (code, True)
    assert ("The shim lacks a call." in done.stdout) == (code == 0)


def test_a_run_that_did_not_start_is_not_hidden_by_an_earlier_one(scripted):
    scripted.run("--dry-run")
    scripted.script({"open": "refuse", "A.a/subpass": "pass"})
    scripted.run("--dry-run", "--overwrite")
    assert tally(scripted).returncode == 3
