"""`ctest` on the build folder."""

import json
import subprocess
from xml.etree import ElementTree

import pytest
from machine import BUILD, RUNNER, environment, results_in, tileproof


def ctest(folder, *arguments, env=None):
    command = ["ctest", "--test-dir", folder, *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


@pytest.fixture
def folder(tmp_path):
    """Takes the build's tests of the suite, so that their results stay out of the build folder."""
    script = (BUILD / "suite_tests.cmake").read_text()
    (tmp_path / "CTestTestfile.cmake").write_text(script)
    return tmp_path


def outcome(folder, group, env):
    """CTest's exit code, and its word for what became of the group."""
    done = ctest(folder, "-R", f"^{group}$", "--output-junit", folder / "junit.xml", env=env)
    (test,) = ElementTree.parse(folder / "junit.xml").iter("testcase")
    words = [child.tag for child in test if child.tag in ("failure", "skipped")]
    return done.returncode, words[0] if words else "passed"


def names_with_label(label):
    done = ctest(BUILD, "--show-only=json-v1", "-L", label, env={"VK_DRIVER_FILES": "/none"})
    assert done.stderr == ""
    return [test["name"] for test in json.loads(done.stdout)["tests"]]


def test_every_group_is_a_test_and_listing_needs_no_device():
    groups = dict.fromkeys(name.split(".")[0] for name in tileproof("list").stdout.split())
    assert names_with_label("suite") == list(groups)


def test_the_unit_tests_are_there_too():
    assert names_with_label("unit")


def test_a_group_passes_and_keeps_its_results(folder):
    assert outcome(folder, "Merge", environment(fault="tiler_256")) == (0, "passed")
    ran = [case["name"] for case in results_in(folder / "ctest-results/Merge")["cases"]]
    assert sorted(ran) == sorted(tileproof("list", "--filter", "Merge.*").stdout.split())


def test_a_failing_case_fails_its_group(folder):
    assert outcome(folder, "Merge", environment(fault="tiler_miscounts")) == (8, "failure")


def test_a_group_of_skips_is_skipped(folder):
    assert outcome(folder, "Merge", environment()) == (0, "skipped")


def test_a_missing_device_is_a_failure_and_no_skip(folder):
    assert outcome(folder, "Merge", {**environment(), "VK_DRIVER_FILES": "/none"}) == (8, "failure")


def test_a_runner_that_is_not_built_is_a_failure(folder):
    script = folder / "CTestTestfile.cmake"
    script.write_text(script.read_text().replace(str(RUNNER), str(folder / "tileproof")))
    done = ctest(folder)
    assert done.returncode == 8
    assert "list_cases" in done.stdout
