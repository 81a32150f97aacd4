"""The cases on every driver that can be installed, with the same goldens."""

import re
import subprocess
from fnmatch import fnmatchcase

import pytest
from known_bugs import DRIVERS, ON_SOME_HOSTS, is_waived, other
from machine import BUILD, ROOT, results_in, tileproof

HARDWARE_PATHS = {"sampled", "subpass", "dynamic", "local_read", "raster_order"}


def having(status, folder):
    return [case for case in results_in(folder)["cases"] if case["status"] == status]


def failing(folder):
    cases = results_in(folder)["cases"]
    return [case for case in cases if case["status"] not in ("pass", "warn", "skip")]


def unwaived(driver, folder):
    assert results_in(folder)["complete"]
    return [(c["name"], c["message"]) for c in failing(folder) if not is_waived(driver, c["name"])]


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_driver_is_blamed_only_for_its_known_bugs(whole_run, driver):
    folder = whole_run(driver)
    assert unwaived(driver, folder) == []
    assert {c["blame"] for c in failing(folder)} == {"driver"}
    fatal = {c["name"]: c["status"] for c in failing(folder) if c["status"] != "fail"}
    known = {
        "lavapipe26": {"Geometry.bounds_among_all_tests/subpass": "crash"},
        "swiftshader": {
            "Visibility.last_attachment_unmapped/local_read": "crash",
            "Engine.query_of_rasterizer_discard/subpass": "timeout",
        },
    }
    spared = ON_SOME_HOSTS - fatal.keys()
    assert fatal == {name: how for name, how in known.get(driver, {}).items() if name not in spared}
    # SwiftShader's average in the wrong format lies between the samples, as Vulkan's bound asks.
    by_our_bounds = [c for c in having("fail", folder) if c["basis"] != "spec"]
    assert all("recorded.mutable_format" in c["traits"] for c in by_our_bounds)
    assert bool(by_our_bounds) == (driver == "swiftshader")


@pytest.mark.parametrize(("driver", "shard"), [("lavapipe22", "1/16"), ("swiftshader", "2/16")])
def test_so_is_a_shard_on_the_other_drivers(driver, shard, tmp_path):
    tileproof("run", "--shard", shard, "--out", tmp_path, driver=driver)
    assert unwaived(driver, tmp_path) == []
    assert len(having("pass", tmp_path)) > 75


@pytest.mark.parametrize("driver", ["lavapipe26", other("swiftshader")])
def test_every_group_passes_on_every_path(whole_run, driver):
    cases = having("pass", whole_run(driver))
    passed = {(case["name"].split(".")[0], case["traits"]["path"]) for case in cases}
    groups = {name.split(".")[0] for name in tileproof("list").stdout.split()} - {"Merge"}
    assert passed == {(group, path) for group in groups for path in HARDWARE_PATHS}


def test_a_few_cases_record_most_commands_of_core_vulkan():
    done = tileproof("commands", "--filter", "Recording.habits/*")
    recorded, known = map(int, re.search(r"Recorded: (\d+) of (\d+)", done.stdout).groups())
    assert (recorded >= 70, known) == (True, 89)
    assert len(re.findall(r"vkCmd\w+", done.stdout)) == known - recorded


def test_the_validation_layer_is_silent(whole_run):
    folder = whole_run("lavapipe26")
    assert "VK_LAYER_KHRONOS_validation" in results_in(folder)["device"]["layers"]
    assert (folder.parent / "lavapipe26.stderr").read_text() == ""


def failing_in(folder, *groups):
    return [case for case in failing(folder) if case["name"].split(".")[0] in groups]


@pytest.mark.other_drivers
def test_lavapipe_22_writes_outside_the_render_area(whole_run):
    cases = failing_in(whole_run("lavapipe22"), "Tile")
    assert len(cases) == 52
    for case in cases:
        assert (case["traits"]["msaa"], case["traits"]["render_area"]) == ("yes", "yes")
        assert re.search(r"fragops-scissor|fragops-depth", case["rule"])


def test_lavapipe_26_ignores_write_masks_after_a_depth_only_step(whole_run):
    assert {c["field"] for c in failing_in(whole_run("lavapipe26"), "Decal")} == {"attachment 1"}


@pytest.mark.other_drivers
def test_swiftshader_resolves_outside_the_render_area(whole_run):
    cases = failing_in(whole_run("swiftshader"), "Tile")
    assert {case["field"] for case in cases} == {"resolved attachment 0", "resolved depth"}
    for case in cases:
        assert (case["traits"]["render_area"], case["traits"]["resolve_in_pass"]) == ("yes", "yes")


@pytest.mark.parametrize("driver", ["lavapipe26", other("swiftshader")])
def test_no_known_bug_of_theirs_is_in_quick(whole_run, driver):
    quick = set(tileproof("list", "--quick").stdout.split())
    assert quick
    assert quick.isdisjoint(case["name"] for case in failing(whole_run(driver)))


@pytest.mark.parametrize("driver", DRIVERS)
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
    # Only some layouts have these.
    names += ["RoundTrip.after_storage", "RoundTrip.own_fields", "Visibility.class_in_depth"]
    groups = "|".join({name.split(".")[0] for name in names})
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for named in re.findall(rf"`((?:{groups})\.[a-z][\w/*]*)`", page.read_text()):
            is_example = page.name == "adding-a-case.md"
            assert is_example or any(fnmatchcase(name, f"{named}*") for name in names), page
