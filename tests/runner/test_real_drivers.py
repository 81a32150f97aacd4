"""The real runner on lavapipe, as it is and under each fatal fault of the layer."""

import json
import re
import subprocess

import pytest
from machine import RUNNER, environment, tileproof

PLAIN = "RoundTrip.class_by_mask/subpass"
READS_ITS_TARGET = "Visibility.self_read/subpass_1x_rgba8"
MULTISAMPLED = "Msaa.lighting/subpass_4x_in_pass"
WAIT = "vkWaitForFences"


def with_variables(variables, *arguments, fault=None):
    return subprocess.run(
        [RUNNER, *map(str, arguments)],
        env=environment(fault=fault) | variables,
        capture_output=True,
        text=True,
        check=False,
    )


def test_names_suit_filters_and_other_runners():
    names = with_variables({"VK_DRIVER_FILES": "/none.json"}, "list").stdout.split()
    assert len(names) == len({name.lower() for name in names}) > 1000
    assert all(re.fullmatch(r"[A-Za-z]+\.\w+/\w+", name) for name in names)


def test_the_runner_needs_only_the_c_library():
    dynamic = subprocess.check_output(["readelf", "--dynamic", RUNNER], text=True)
    needed = re.findall(r"\(NEEDED\).*\[(.+)\]", dynamic)
    assert needed
    assert all(re.match(r"(lib(c|m|dl|pthread)\.so|ld-linux)", name) for name in needed)


def test_a_run_follows_the_schema(tmp_path, read_results):
    process = tileproof("run", "--out", tmp_path, "--filter", PLAIN)
    assert (process.returncode, process.stderr) == (0, "")
    results = read_results(tmp_path)
    assert [(case["name"], case["status"]) for case in results["cases"]] == [(PLAIN, "pass")]
    assert results["device"] in json.loads(tileproof("devices", "--json").stdout)
    assert results["run"]["phases"]["gpu"]["seconds"] > 0


def test_plain_googletest():
    process = tileproof(f"--gtest_filter={PLAIN}")
    assert process.returncode == 0
    assert f"[       OK ] {PLAIN}" in process.stdout


def test_no_loader_and_no_device(tmp_path, refused):
    for name in "libvulkan.so.1", "libvulkan.so":
        (tmp_path / name).touch()
    for command in ["devices"], ["run", "--out", tmp_path / "out"], ["--gtest_filter=*"]:
        refused(with_variables({"LD_LIBRARY_PATH": str(tmp_path)}, *command), 3, "loader")
        refused(with_variables({"VK_DRIVER_FILES": "/none.json"}, *command), 3, "device")


def test_bad_input(tmp_path, refused):
    refused(tileproof("run", "--out", tmp_path, "--device", "voodoo"), 2, "voodoo")
    refused(tileproof("run", "--out", tmp_path, "--filter", "Nothing.*"), 2, "Nothing.*")
    (tmp_path / "file").touch()
    refused(tileproof("run", "--out", tmp_path / "file" / "out"), 2, "cannot write")


def test_a_bad_frame_file_gets_one_line(tmp_path, refused):
    (tmp_path / "cut.json").write_text('{"format": 1, ')
    for name in "cut.json", "missing.json":
        refused(tileproof("run", "--frame", tmp_path / name, "--out", tmp_path / "out"), 2, name)
    assert not (tmp_path / "out").exists()


def test_the_frame_of_a_crash_repeats_it_and_passes_on_a_healthy_driver(tmp_path, read_results):
    def only_case(name, *options, fault=None):
        tileproof("run", "--out", tmp_path / name, *options, fault=fault)
        (case,) = read_results(tmp_path / name)["cases"]
        return case

    healthy = only_case("healthy", "--filter", MULTISAMPLED)
    crashed = only_case("crashed", "--filter", MULTISAMPLED, fault="crash_in_compile")
    assert crashed["message"] == "the driver crashed with SIGSEGV in vkCreateGraphicsPipelines"
    assert crashed["traits"] == healthy["traits"]
    assert crashed["traits"]["msaa"] == "yes"

    frame = "--frame", tmp_path / "crashed" / crashed["frame"]
    again = only_case("again", *frame, fault="crash_in_compile")
    assert (again["name"], again["status"]) == ("Frame.file/subpass", "crash")
    assert again["call"] == crashed["call"]
    assert only_case("mended", *frame)["status"] == "pass"
    moved = only_case("moved", *frame, "--path", "sampled")
    assert (moved["name"], moved["status"]) == ("Frame.file/sampled", "pass")


@pytest.mark.parametrize(
    ("fault", "victim", "status", "words", "call"),
    [
        ("crash_in_compile", MULTISAMPLED, "crash", "SIGSEGV", "vkCreateGraphicsPipelines"),
        ("crash_at_submit", MULTISAMPLED, "crash", "SIGSEGV", "vkQueueSubmit"),
        ("device_lost", READS_ITS_TARGET, "crash", "Simulated tile memory fault", WAIT),
        ("wait_times_out", READS_ITS_TARGET, "timeout", "hung", WAIT),
        ("hang_in_wait", READS_ITS_TARGET, "timeout", "hung", WAIT),
    ],
)
def test_results_are_complete_after_a_fatal_fault(
    tmp_path, read_results, fault, victim, status, words, call
):
    options = "--filter", f"{PLAIN}:{victim}", "--jobs", 2
    timeout = 1.5 if status == "timeout" else 60
    process = tileproof("run", "--out", tmp_path, *options, "--timeout", timeout, fault=fault)
    assert process.returncode == 1
    cases = {case["name"]: case for case in read_results(tmp_path)["cases"]}
    assert {name: case["status"] for name, case in cases.items()} == {PLAIN: "pass", victim: status}
    assert words in cases[victim]["message"]
    assert f"TILEPROOF_FAULT={fault} " in cases[victim]["reproduce"]
    cause = [cases[victim][member] for member in ("blame", "rule_id", "basis", "call")]
    assert cause == ["driver", "renders", None, call]
    assert json.loads((tmp_path / cases[victim]["frame"]).read_text())


@pytest.mark.parametrize(
    ("fault", "timeout", "code", "statuses"),
    [
        ("crash_once", 60, 1, ["flake", "pass"]),
        ("device_stays_dead", 3, 3, ["crash"]),
        ("hang_always", 0.7, 1, ["timeout", "timeout"]),
        ("hang_in_create_device", 0.3, 3, ["timeout"]),
    ],
)
def test_faults_of_the_whole_device(tmp_path, read_results, fault, timeout, code, statuses):
    cases = f"{READS_ITS_TARGET}:Visibility.self_read_first/sampled_first"
    options = "--out", tmp_path / "out", "--filter", cases, "--jobs", 1, "--timeout", timeout
    state = {"TILEPROOF_FAULT_STATE": str(tmp_path / "state")}
    assert with_variables(state, "run", *options, fault=fault).returncode == code
    results = read_results(tmp_path / "out")
    assert [case["status"] for case in results["cases"]] == statuses
    assert len(results["not_run"]) == 2 - len(statuses)
    if fault == "hang_in_create_device":
        assert results["cases"][0]["call"] == "vkCreateDevice"
