"""Every case on every driver that can be installed, with the same goldens."""

import re
import subprocess
from fnmatch import fnmatchcase

import pytest
from machine import BUILD, ROOT, results_in, tileproof
from tileproof_report.gate.findings import Kind
from tileproof_report.gate.waivers import read_waivers

HARDWARE_PATHS = {"sampled", "subpass", "dynamic", "local_read", "raster_order"}


def having(status, folder):
    return [case for case in results_in(folder)["cases"] if case["status"] == status]


def failing(folder):
    cases = results_in(folder)["cases"]
    return [case for case in cases if case["status"] not in ("pass", "warn", "skip")]


@pytest.mark.parametrize(
    ("driver", "waiver_file"), [("lavapipe26", "lavapipe-26"), ("swiftshader", "swiftshader")]
)
def test_a_driver_is_blamed_only_for_its_known_bug(whole_run, driver, waiver_file):
    folder = whole_run(driver)
    assert results_in(folder)["complete"]
    [waiver] = read_waivers(ROOT / f"waivers/{waiver_file}.toml")
    unknown = [c for c in failing(folder) if not waiver.covers(c["name"], [Kind.NEW_FAILURE])]
    assert [(case["name"], case["message"]) for case in unknown] == []
    passed = {(c["name"].split(".")[0], c["traits"]["path"]) for c in having("pass", folder)}
    groups = {name.split(".")[0] for name in tileproof("list").stdout.split()} - {"Merge"}
    assert passed == {(group, path) for group in groups for path in HARDWARE_PATHS}


def test_the_validation_layer_is_silent(whole_run):
    folder = whole_run("lavapipe26")
    assert "VK_LAYER_KHRONOS_validation" in results_in(folder)["device"]["layers"]
    assert (folder.parent / "lavapipe26.stderr").read_text() == ""


def test_lavapipe_22_fails_only_by_its_scissor_bug(whole_run):
    folder = whole_run("lavapipe22")
    assert results_in(folder)["complete"]
    assert len(failing(folder)) == 52
    for case in failing(folder):
        assert (case["status"], case["basis"], case["traits"]["msaa"]) == ("fail", "spec", "yes")
        assert (case["blame"], case["traits"]["render_area"]) == ("driver", "yes")
        assert re.search(r"fragops-scissor|fragops-depth", case["rule"])


def test_lavapipe_26_ignores_write_masks_after_a_depth_only_step(whole_run):
    found = {(c["status"], c["basis"], c["field"]) for c in failing(whole_run("lavapipe26"))}
    assert found == {("fail", "spec", "attachment 1")}


def test_swiftshader_resolves_outside_the_render_area(whole_run):
    cases = failing(whole_run("swiftshader"))
    assert {case["field"] for case in cases} == {"resolved attachment 0", "resolved depth"}
    for case in cases:
        assert (case["status"], case["basis"]) == ("fail", "spec")
        assert (case["traits"]["render_area"], case["traits"]["resolve_in_pass"]) == ("yes", "yes")


@pytest.mark.parametrize("driver", ["lavapipe26", "swiftshader"])
def test_no_known_bug_of_theirs_is_in_quick(whole_run, driver):
    quick = set(tileproof("list", "--quick").stdout.split())
    assert quick
    assert quick.isdisjoint(case["name"] for case in failing(whole_run(driver)))


@pytest.mark.parametrize("driver", ["lavapipe26", "lavapipe22", "swiftshader"])
def test_skips_have_reasons_and_few_samples_go_unchecked(whole_run, driver):
    folder = whole_run(driver)
    assert all(case["message"] and case["lacks"] for case in having("skip", folder))
    for metrics in (case["metrics"] for case in having("pass", folder)):
        assert metrics.get("unchecked_samples", 0) <= 0.02 * metrics.get("checked_samples", 0)


def test_three_attachments_and_depth_fit_a_simulated_device_with_four_inputs(tmp_path):
    case = "Visibility.four_inputs/subpass"
    tileproof("run", "--filter", case, "--out", tmp_path, fault="minimum_vulkan_1_1")
    assert [each["name"] for each in having("pass", tmp_path)] == [case]


def test_the_fewest_smooth_bits_fall_as_roughness_rises(whole_run):
    cases = {case["name"]: case for case in results_in(whole_run("lavapipe26"))["cases"]}
    bits = [n or 17 for n in cases["Banding.fewest_bits/subpass"]["metrics"]["fewest_smooth_bits"]]
    assert bits == sorted(bits, reverse=True)
    assert bits[0] >= 16 > bits[-1] > 8


def test_the_golden_images_are_current():
    command = [BUILD / "bin/tileproof-lab", "golden", "check", "--runner", BUILD / "bin/tileproof"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_case_that_the_manual_names_exists():
    names = tileproof("list").stdout.split()
    groups = "|".join({name.split(".")[0] for name in names})
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for named in re.findall(rf"`((?:{groups})\.[a-z][\w/*]*)`", page.read_text()):
            is_example = page.name == "adding-a-case.md"
            assert is_example or any(fnmatchcase(name, f"{named}*") for name in names), page
