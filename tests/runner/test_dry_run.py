"""`run --dry-run`, and what the reports make of one."""

import json
import re
from xml.etree import ElementTree

import pytest
from machine import results_in, tileproof
from reports.folders import report, sections

SOUND = {"A.a/subpass": "judged:fail", "A.b/subpass": "warn+picture", "A.c/subpass": "skip"}
CRASHING = SOUND | {"A.a/subpass": "segv"}


@pytest.fixture
def run_into(scripted):
    def run(folder, cases, *options):
        scripted.script(cases)
        scripted("run", "--out", folder, *options)
        return scripted.folder / folder

    return run


def test_no_case_passes_and_no_picture_fails(scripted):
    scripted.script(SOUND)
    done = scripted.run("--dry-run")
    assert (done.returncode, scripted.statuses()) == (0, ["ran", "ran", "skip"])
    assert done.stdout.splitlines()[-1].startswith("RAN (dry run): ")
    assert "pass" not in done.stdout.replace(str(scripted.out), "").lower()
    assert scripted.results()["dry_run"]
    assert not (scripted.out / "images").exists()


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ("segv", "crash"),
        ("lost", "crash"),
        ("hang", "timeout"),
        ("invalid", "fail"),
        ("segv pass", "flake"),
    ],
)
def test_a_breakdown_still_fails(scripted, steps, status):
    scripted.script({"A.a/subpass": steps})
    assert scripted.run("--dry-run", "--timeout", 1 if steps == "hang" else 60).returncode == 1
    (case,) = scripted.results()["cases"]
    assert (case["status"], " --dry-run " in case["reproduce"]) == (status, True)


def test_a_crash_in_closing_the_device_fails_it(scripted):
    scripted.script({"A.a/subpass": "pass", "close": "segv"})
    done = scripted.run("--dry-run")
    assert (done.returncode, scripted.statuses()) == (1, ["ran"])
    assert done.stdout.splitlines()[-1].startswith("FAIL (dry run): ")


def test_a_dry_run_of_nothing_is_no_success(scripted):
    scripted.script({"A.a/subpass": "skip"})
    assert scripted.run("--dry-run").returncode == 3


@pytest.mark.parametrize(("first", "then"), [(["--dry-run"], []), ([], ["--dry-run"])])
def test_neither_kind_resumes_the_other(scripted, refused, first, then):
    scripted.script({"A.a/subpass": "hang pass"})
    process = scripted.run_until("A.a/subpass", *first)
    process.terminate()
    process.communicate()
    refused(scripted.run("--resume", *then), 2, "--dry-run")
    assert scripted.run("--resume", *first).returncode == 0


def test_it_ignores_a_real_drivers_wrong_pictures_and_takes_no_measurements(tmp_path):
    options = "--out", tmp_path, "--filter", "Decal.*/subpass*", "--overwrite"
    assert tileproof("run", *options, fault="blend_alpha_as_colour").returncode == 1
    assert tileproof("run", *options, "--dry-run", fault="blend_alpha_as_colour").returncode == 0
    assert {case["status"] for case in results_in(tmp_path)["cases"]} - {"skip"} == {"ran"}
    done = tileproof("measure", "--out", tmp_path, "--only", "budget")
    assert (done.returncode, "is of a dry run" in done.stderr) == (2, True)


@pytest.mark.parametrize("cases", [SOUND, CRASHING])
def test_no_report_calls_it_safe_and_each_shows_a_crash(run_into, cases):
    folder, crashes = run_into("dry", cases, "--dry-run"), int(cases is CRASHING)
    for _ in range(2):  # It knows its own files again.
        done = report("html", folder)
        assert (done.exit_code, "dry run" in done.output) == (0, True)
    text = (folder / "report.md").read_text()
    assert not re.search(r"(?i)\bsafe\b|\bpass", text.replace(str(folder.parent), ""))
    assert ("SIGSEGV" in text) == ("frame.json --dry-run" in text) == bool(crashes)
    page = (folder / "report.html").read_text()
    assert not re.search(r'class="(banner |cell |tag )?(safe|pass)"', page)
    rows = [line.split(",")[1] for line in (folder / "results.csv").read_text().splitlines()]
    assert rows == ["Crash" if crashes else "Skip", "Skip", "Skip"]
    junit = ElementTree.parse(folder / "junit.xml").getroot().attrib
    assert junit["name"] == "tileproof (dry run)"
    assert (int(junit["errors"]), int(junit["skipped"])) == (crashes, 3 - crashes)


def test_it_fills_no_gap_in_a_real_run(run_into):
    cases = {"A.a/subpass": "pass", "A.b/subpass": "pass"}
    run_into("shards/1", cases, "--shard", "1/2")
    done = report("html", run_into("shards/2", cases, "--shard", "2/2", "--dry-run").parent)
    assert (done.exit_code, "a dry run" in done.output) == (2, True)

    real = run_into("real", cases, "--shard", "1/2")
    run_into("real/dry", CRASHING, "--dry-run")
    assert "Left out: " in (output := report("html", real).output)
    assert "a dry run, with 1 failing" in output
    assert (real / "results.csv").read_text().count("\n") == 1


@pytest.mark.parametrize(("old", "new"), [('"dry_run": true,\n', ""), ('"ran"', '"pass"')])
def test_a_file_that_is_of_both_kinds_is_refused(run_into, old, new):
    file = run_into("dry", SOUND, "--dry-run") / "results.json"
    file.write_text(file.read_text().replace(old, new))
    assert report("html", file.parent).exit_code == 2


def test_the_gate_compares_it_only_with_another_and_only_when_asked(run_into):
    real = run_into("real", {"A.a/subpass": "pass"})
    old, new = (run_into(name, SOUND, "--dry-run") for name in ("old", "new"))
    for words in ((real, new, "--allow-dry-runs"), (old, real, "--allow-dry-runs"), (old, new)):
        done = report("gate", *words)
        assert (done.exit_code, "dry run" in done.output) == (2, True)
    done = report("gate", old, new, "--allow-dry-runs")
    assert (done.exit_code, "PASSED (DRY RUN)" in done.output) == (0, True)
    assert json.loads((new / "gate.json").read_text())["dry_run"]
    done = report("gate", old, run_into("bad", CRASHING, "--dry-run"), "--allow-dry-runs")
    assert (done.exit_code, sections(done)) == (1, {"BLOCKS New failures": 1})


def test_a_fleet_shows_it_apart_and_tells_no_engine(run_into, tmp_path):
    real = run_into("runs/real", {"A.a/subpass": "fail"})
    assert report("fleet", real, "--out", tmp_path / "before").exit_code == 0
    run_into("runs/dry", CRASHING, "--dry-run")
    done = report("fleet", real.parent, "--out", tmp_path / "after")
    assert (done.exit_code, "2 device reports" in done.output) == (0, True)
    before, after = ((tmp_path / each / "fleet.json").read_text() for each in ("before", "after"))
    assert before == after
    page = (tmp_path / "after/index.html").read_text()
    assert "Cases broke down in a dry run" in page
    assert "Dry runs: 1" in page
