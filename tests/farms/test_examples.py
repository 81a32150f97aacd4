"""The commands of the example pipelines, with the scripted suite. No CI service takes part."""

import json
import os
import subprocess
import zipfile

import pytest
from machine import BUILD, ROOT, results_in
from remote.adb_stand_in import AdbStandIn, Phone

EXAMPLES = ROOT / "ci/examples"
SCRIPTED = BUILD / "tests/runner/scripted_tileproof"


def shell(commands, folder, **variables):
    path = f"{folder}:{BUILD / 'bin'}:{os.defpath}"
    command = ["bash", "-e", "-o", "pipefail", "-c", "\n".join(commands)]
    return subprocess.run(
        command, cwd=folder, env={"PATH": path, **variables}, input=b"", check=False
    ).returncode


@pytest.fixture
def drivers(tmp_path, step):
    """Both fail one case, and the candidate does `step` in another.

    The file that names a driver holds the script of its cases.
    """
    for driver, words in (("baseline", "pass"), ("candidate", step)):
        (tmp_path / driver / "build").mkdir(parents=True)
        script = f"A.a/subpass fail\nA.b/subpass {words}\n"
        (tmp_path / driver / "build/icd.json").write_text(script)
    (tmp_path / "tileproof").write_text(
        f'#!/bin/sh\nSCRIPT=$VK_DRIVER_FILES exec {SCRIPTED} "$@"\n'
    )
    (tmp_path / "tileproof").chmod(0o755)
    return tmp_path


@pytest.mark.parametrize("step", ["fail"])
def test_github_blocks_a_new_failure(drivers, read_yaml):
    steps = read_yaml(EXAMPLES / "github-actions.yml")["jobs"]["gate"]["steps"]
    commands = [step["run"] for step in steps if step.get("name") == "Gate"]
    assert shell(commands, drivers, GITHUB_STEP_SUMMARY="summary") == 1
    assert (drivers / "summary").read_text() == (drivers / "results/candidate/gate.md").read_text()
    assert json.loads((drivers / steps[-1]["with"]["path"] / "candidate/gate.json").read_text())


@pytest.mark.parametrize("step", ["pass"])
def test_github_keeps_no_verdict_from_the_last_job(drivers, read_yaml):
    steps = read_yaml(EXAMPLES / "github-actions.yml")["jobs"]["gate"]["steps"]
    commands = [steps[0]["run"], *(step["run"] for step in steps if step.get("name") == "Gate")]
    assert shell(commands, drivers, GITHUB_STEP_SUMMARY="summary") == 0
    (drivers / "candidate/build/icd.json").write_text("A.a/subpass fail\nopen refuse\n")
    assert shell(commands, drivers, GITHUB_STEP_SUMMARY="summary") != 0
    assert not list(drivers.glob("results/*/gate.*"))


@pytest.mark.parametrize("step", ["pass"])
def test_gitlab_passes_an_old_failure(drivers, read_yaml):
    jobs = read_yaml(EXAMPLES / "gitlab-ci.yml")
    for index in "12":
        assert shell(jobs["suite"]["script"], drivers, CI_NODE_INDEX=index, CI_NODE_TOTAL="2") == 0
    assert shell(jobs["gate"]["script"], drivers) == 0
    assert (drivers / jobs["gate"]["artifacts"]["reports"]["junit"]).is_file()
    (kept,) = jobs["gate"]["artifacts"]["paths"]
    assert (drivers / kept / "candidate/gate.json").is_file()


@pytest.mark.parametrize("package", ["package", "package.apk"])
@pytest.mark.parametrize(("step", "exit_code"), [("pass", 0), ("fail", 1)])
def test_device_farm_gives_the_verdict_and_keeps_the_results(
    tmp_path, read_yaml, package, step, exit_code
):
    spec = (EXAMPLES / "aws-device-farm.yml").read_text()
    (tmp_path / "spec.yml").write_text(spec.replace("/data/local/tmp", str(tmp_path)))
    phases = read_yaml(tmp_path / "spec.yml")["phases"]
    (tmp_path / "script").write_text(f"A.a/subpass {step}\n")
    (tmp_path / "package").mkdir()
    (tmp_path / "package/tileproof").symlink_to(SCRIPTED)
    with zipfile.ZipFile(tmp_path / "package.apk", "w") as archive:
        archive.write(SCRIPTED, "tileproof")
    test, after = ("\n".join(phase["commands"]) for phase in phases.values())
    with AdbStandIn(tmp_path) as adb:
        adb.phones["udid"] = Phone({"SCRIPT": str(tmp_path / "script")})
        variables = {
            "DEVICEFARM_DEVICE_UDID": "udid",
            "DEVICEFARM_TEST_PACKAGE_PATH": package,
            "DEVICEFARM_LOG_DIR": ".",
        }
        commands = [f"after() {{\n{after}\n}}", "trap after EXIT", test]
        assert shell(commands, tmp_path, **variables, **adb.variables) == exit_code
    assert results_in(tmp_path / "results")["cases"][0]["status"] == step
