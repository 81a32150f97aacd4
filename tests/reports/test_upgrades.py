"""Reports and gates on real drivers. The whole runs are those that the suite's own tests make."""

import shutil
from datetime import date

import pytest
from known_bugs import DRIVERS, ON_SOME_HOSTS, is_waived, other, waivers_of
from machine import ROOT, results_in, tileproof
from reports.folders import again, report, sections, write
from reports.folders import case as passing
from tileproof_report.gate.comparable import Allowed
from tileproof_report.gate.decision import decide
from tileproof_report.gate.findings import Kind
from tileproof_report.record import load


@pytest.mark.other_drivers
def test_the_upgrade_from_lavapipe_22_to_26_passes_once_its_bugs_are_waived(whole_run, tmp_path):
    gate = "gate", whole_run("lavapipe22"), whole_run("lavapipe26"), "--out", tmp_path
    done = report(*gate)
    new = load(whole_run("lavapipe26"))
    on_this_host = sum(new.cases[name].failing for name in ON_SOME_HOSTS)
    assert (done.exit_code, sections(done)["BLOCKS New failures"]) == (1, 15 + on_this_host)
    done = report(*gate, "--waivers", ROOT / "waivers/lavapipe-26.toml")
    assert done.exit_code == 0, done.output
    assert sections(done)["note Fixes"] >= 52
    assert "Paths gained: local_read" in done.output


@pytest.mark.other_drivers
def test_its_reverse_loses_local_read_and_brings_the_bugs_back(whole_run, tmp_path):
    done = report("gate", whole_run("lavapipe26"), whole_run("lavapipe22"), "--out", tmp_path)
    assert done.exit_code == 1
    assert "Paths lost: local_read" in done.output
    assert sections(done)["BLOCKS Passes that became skips"] > 200


@pytest.mark.other_drivers
def test_with_lavapipe_22s_waivers_only_the_skips_block(whole_run):
    old, new = load(whole_run("lavapipe26")), load(whole_run("lavapipe22"))
    waivers = waivers_of("lavapipe22")
    assert not any(waiver.is_for(old.device) for waiver in waivers)
    assert not any(waiver.is_for(new.device) for waiver in waivers_of("lavapipe26"))
    decision = decide(
        old, new, allowed=Allowed(), waivers=waivers, today=date(2027, 1, 1), max_slowdown=None
    )
    assert [section.kind for section in decision.blocking] == [Kind.LOST]


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_shipped_waivers_cover_their_drivers_failures_and_nothing_else(whole_run, driver):
    record = load(whole_run(driver))
    checked = (name for name, case in record.cases.items() if case.status != "skip")
    covered = {name for name in checked if is_waived(driver, name)}
    failing = {name for name, case in record.cases.items() if case.failing}
    assert covered - ON_SOME_HOSTS <= failing <= covered
    assert all(waiver.is_for(record.device) for waiver in waivers_of(driver))


def without_failures(results):
    """The run as it would be if the driver's known bugs were mended."""
    cases = [
        passing(case["name"], traits=case["traits"])
        if case["status"] in ("fail", "crash", "timeout")
        else case
        for case in results["cases"]
    ]
    return results | {"cases": cases}


@pytest.mark.parametrize("driver", ["lavapipe26", other("swiftshader")])
def test_a_clean_run_is_safe_and_its_page_is_under_5_mb(whole_run, tmp_path, driver):
    folder = tmp_path / "mended"
    shutil.copytree(whole_run(driver), folder)
    write(folder, without_failures(results_in(folder)))
    done = report("html", folder, "--out", tmp_path)
    assert "is safe on this device" in done.output
    assert (tmp_path / "report.html").stat().st_size < 5e6


@pytest.mark.parametrize(
    ("cases", "before", "after", "heading"),
    [
        ("Decal.blending/subpass_rgba8", None, "blend_alpha_as_colour", "New failures"),
        (
            "Merge.gbuffer_pass/subpass_1x",
            "tiler_128",
            "tiler_never_merges",
            "Subpasses that no longer merge",
        ),
    ],
)
def test_an_injected_fault_blocks(tmp_path, cases, before, after, heading):
    for name, fault in (("old", before), ("new", after)):
        tileproof("run", "--filter", cases, "--out", tmp_path / name, fault=fault)
    assert results_in(tmp_path / "old")["cases"][0]["status"] == "pass"
    done = report("gate", tmp_path / "old", tmp_path / "new")
    assert (done.exit_code, sections(done)) == (1, {f"BLOCKS {heading}": 1})
    assert "BLOCKED (SIMULATED)" in done.output


def test_the_least_device_that_vulkan_allows_has_only_the_bugs_of_its_driver(tmp_path):
    tileproof("run", "--out", tmp_path / "old", fault="minimum_vulkan_1_1")
    record = load(tmp_path / "old")
    assert all(is_waived("lavapipe26", name) for name, case in record.cases.items() if case.failing)
    mended = write(tmp_path / "mended", without_failures(results_in(tmp_path / "old")))
    assert "is safe on this device" in report("html", mended).output
    new = write(tmp_path / "new", again(results_in(tmp_path / "old")))
    assert report("gate", tmp_path / "old", new).exit_code == 0
