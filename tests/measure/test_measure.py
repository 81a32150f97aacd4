"""`tileproof measure` on real drivers and simulated devices. No test depends on a time."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import jsonschema
import pytest
from machine import ROOT, RUNNER, environment, tileproof
from referencing import Registry, Resource
from tileproof_lab.cli import app as lab
from tileproof_report.cli import app as report
from typer.testing import CliRunner

SMALL = ("--size", "64x64", "--rounds", "6")
ONE_CASE = ("--filter", "Decal.blending/subpass_rgba8")


def reported(*arguments):
    return CliRunner().invoke(report, list(map(str, arguments)), catch_exceptions=False)


def schema(name):
    return json.loads((ROOT / "docs" / name).read_text())


VALIDATOR = jsonschema.Draft202012Validator(
    schema("measurements.schema.json"),
    registry=Registry().with_resource(
        "results.schema.json", Resource.from_contents(schema("results.schema.json"))
    ),
)


def measure(folder, *options, exits=0, **device):
    done = tileproof("measure", "--out", folder, *SMALL, *options, **device)
    assert done.returncode == exits, done.stdout + done.stderr
    file = json.loads((folder / "measurements.json").read_text())
    VALIDATOR.validate(file)
    assert file["complete"] == (exits != 3)
    return done, file


def by_id(items):
    return {item["id"]: item for item in items}


def test_a_plain_driver_is_timed_and_keeps_the_validator_silent(tmp_path):
    ledger = ("--bandwidth", "10", "--frame-rate", "30")
    done, file = measure(tmp_path, "--validate", "--frames", "2", *ledger)
    assert done.stderr == ""
    assert file["merge_budget_bits"] is None
    assert "the driver does not say" in done.stdout
    assert file["conditions"]["clock"] == "gpu_timestamps"
    assert file["conditions"]["frames_per_sample"] == 2
    assert (file["conditions"]["frame_set"], file["conditions"]["tiling_settings"]) == (2, {})
    assert (file["counters"], file["notes"]) == ([], [])

    timings = by_id(file["timings"])
    assert "VK_EXT_shader_tile_image" in timings["cost/fetch/tile_image"]["message"]
    assert by_id(file["costs"])["cost/fetch/tile_image"]["verdict"] == "not_measured"
    timed = [each for each in timings.values() if each["status"] == "timed"]
    assert set(timings) - set(by_id(timed)) <= {
        "cost/fetch/tile_image",
        "budget/samples/2",
        "budget/samples/8",
    }
    for each in timed:
        assert len(each["samples_ms"]) == len(each["yardstick_ms"]) == 6
        assert 0 < each["ms"]["low"] <= each["ms"]["median"] <= each["ms"]["high"]
        assert each["unchecked_share"] < 0.02

    fetch = by_id(file["ledger"]["rows"])["subpass"]
    assert fetch["total_bytes"] == 1920 * 1080 * 8
    assert fetch["bandwidth_share"] == pytest.approx(1920 * 1080 * 8 * 30 / 10e9, abs=1e-6)
    assert CliRunner().invoke(report, ["html", str(tmp_path)]).exit_code == 0


def test_the_sweep_finds_each_tilers_budget_and_the_gate_blocks_the_smaller(tmp_path):
    for bits in (128, 256):
        done, file = measure(tmp_path / str(bits), "--only", "budget", fault=f"tiler_{bits}")
        assert file["merge_budget_bits"] == bits
        assert f"Merge budget: {bits} " in done.stdout
        assert "SIMULATED" in done.stdout
        assert file["costs"] is None
        limit = file["budget"]["merge_limit"]
        assert (limit["bits"], limit["status"]) == (bits + 8, "insufficient_storage")
        assert f"a tile holds {bits}" in limit["description"]
        for sweep in file["budget"]["sweeps"]:
            for point in sweep["points"]:
                if point["merge_status"]:
                    assert (point["merge_status"] == "merged") == (point["bits"] <= bits)
        assert by_id(file["budget"]["sweeps"])["bits_4x"]["merge_limit"]["bits"] == bits + 128

    gate = CliRunner().invoke(report, ["gate", str(tmp_path / "256"), str(tmp_path / "128")])
    assert gate.exit_code == 1
    assert "256 → 128" in gate.output


def test_counters_agree_with_the_ledger_and_tile_properties_are_kept(tmp_path):
    fault = "perf_counters,qcom_tile_properties"
    _, file = measure(tmp_path, "--only", "cost", "--display", "64x64", fault=fault)
    assert file["budget"] is None
    counters = {counter["name"]: counter["values"] for counter in file["counters"]}
    rows = by_id(file["ledger"]["rows"])
    for timing, row in [
        ("cost/fetch/sampled", "sampled"),
        ("cost/fetch/subpass", "subpass"),
        ("cost/store/stored", "subpass_stored"),
    ]:
        assert counters["Render passes"][timing] == rows[row]["render_passes"]
        assert counters["Tile loads"][timing] == rows[row]["load_bytes"]
        assert counters["Tile stores"][timing] == rows[row]["store_bytes"]
    assert file["tiles"]["extensions"] == ["VK_QCOM_tile_properties"]
    assert {(tile["width"], tile["height"]) for tile in file["tiles"]["properties"]} == {(96, 64)}


def test_the_least_device_gets_a_labelled_wall_clock_and_skips_that_name_its_limits(tmp_path):
    fault = "minimum_vulkan_1_1,no_timestamps"
    done, file = measure(tmp_path, "--only", "budget", "--frame-cap", "2000", fault=fault)
    assert file["conditions"]["clock"] == "wall_clock"
    assert file["conditions"]["frame_cap"] == 2000
    assert "by the wall clock" in done.stdout
    timings = by_id(file["timings"])
    assert timings["budget/bits/512"]["status"] == "timed"
    assert "maxColorAttachments is 4" in timings["budget/attachments/5"]["message"]


def test_a_wrong_picture_is_not_timed(tmp_path):
    fault = "tiler_loses_merged_tile"
    done, file = measure(tmp_path, "--only", "cost", exits=1, fault=fault)
    timings = by_id(file["timings"])
    assert timings["cost/fetch/sampled"]["status"] == "timed"
    wrong = timings["cost/fetch/subpass"]
    assert (wrong["status"], wrong["ms"], wrong["samples_ms"]) == ("wrong", None, [])
    assert f"WRONG cost/fetch/subpass: {wrong['message']}" in done.stdout


@pytest.mark.parametrize("frames", ["1", "2"])
def test_samples_that_draw_nothing_are_not_timed(tmp_path, frames):
    options = "--only", "cost", "--frames", frames
    _, file = measure(tmp_path, *options, exits=1, fault="resubmission_skipped")
    assert {timing["status"] for timing in file["timings"]} - {"skip"} == {"wrong"}


def test_a_users_layout_is_what_is_timed(tmp_path):
    layout, bundle = tmp_path / "mine.toml", tmp_path / "mine.bundle"
    layout.write_text(f"extends = '{ROOT / 'layouts/urp.toml'}'\nsamples = 1\nprecisions = 'highp'")
    built = CliRunner().invoke(lab, ["layout", "build", str(layout), "--out", str(bundle)])
    assert built.exit_code == 0, built.output
    _, file = measure(tmp_path, "--only", "cost", "--layout", bundle)
    assert file["suite"]["layout"]["name"] == "mine"
    timings = by_id(file["timings"])
    assert timings["cost/fetch/subpass"]["status"] == "timed"
    assert "R8G8B8A8_SRGB" in timings["cost/fetch/subpass"]["formats"]
    assert timings["cost/resolve/command"]["message"] == "the layout mine is not multisampled"


@pytest.mark.parametrize(
    ("fault", "line"),
    [
        ("crash_at_submit", r"while rendering budget/samples/\d: the driver crashed with SIGSEGV"),
        ("hang_always", r"while \w+ .*: the driver hung for 5 s"),
        ("device_lost", r"while rendering cost/fetch/subpass: .*Simulated tile memory fault.*"),
    ],
)
def test_a_driver_that_dies_ends_in_one_line_and_a_file_that_says_so(tmp_path, fault, line):
    options = {"hang_always": ["--timeout", "5"], "device_lost": ["--only", "cost"]}.get(fault, [])
    done, file = measure(tmp_path, *options, exits=3, fault=f"tiler_128,{fault}")
    assert re.fullmatch(line, file["stopped"])
    assert done.stderr == f"tileproof: {file['stopped']}\n"
    assert file["merge_budget_bits"] == (None if "--only" in options else 128)
    assert file["breakdown"]["timing"] in file["stopped"]
    assert "is not safe" in reported("html", tmp_path).output


@pytest.mark.parametrize("kills", [1, 3])
def test_a_worker_that_is_killed_from_outside_condemns_nothing(tmp_path, kills):
    command = [RUNNER, "measure", "--out", tmp_path, *SMALL, "--only", "budget"]
    file = tmp_path / "measurements.json"
    with subprocess.Popen(command, env=environment()) as runner:
        children = Path(f"/proc/{runner.pid}/task/{runner.pid}/children")
        killed = set()
        while len(killed) < kills:
            assert runner.poll() is None
            for worker in set(children.read_text().split() if file.exists() else []) - killed:
                os.kill(int(worker), signal.SIGKILL)
                killed.add(worker)
    assert runner.returncode == (0 if kills == 1 else 3)
    assert "Not known" in reported("html", tmp_path).output


def test_feedback_that_contradicts_itself_gives_no_budget(tmp_path):
    _, file = measure(tmp_path, "--only", "budget", fault="tiler_contradicts")
    assert (file["merge_budget_bits"], "contradicts itself" in file["notes"][0]) == (None, True)
    points = [point for sweep in file["budget"]["sweeps"] for point in sweep["points"]]
    assert {point["merge_status"] for point in points} == {None}


def test_earlier_measurements_are_neither_lost_nor_mistaken_for_new(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    for folder in old, new:
        measure(folder, "--only", "budget")
    earlier = (new / "measurements.json").read_text()
    refused = tileproof("measure", "--out", new)
    assert refused.returncode == 2
    assert "--overwrite" in refused.stderr
    assert reported("gate", old, new).exit_code == 0

    options = ("--out", new, "--overwrite", "--timeout", "0.5")
    assert tileproof("measure", *options, "--device", "9").returncode == 2
    hung = tileproof("measure", *options, fault="hang_in_create_device")
    assert hung.returncode == 3
    assert "while opening the device" in hung.stderr
    assert (new / "measurements.json").read_text() == earlier
    blocked = reported("gate", old, new)
    assert (blocked.exit_code, "while opening the device" in blocked.output) == (1, True)

    measure(new, "--only", "budget", "--overwrite")
    assert reported("gate", old, new).exit_code == 0


def test_another_tools_measurements_are_not_replaced(tmp_path):
    (tmp_path / "measurements.json").write_text('{"format": 1}')
    refused = tileproof("measure", "--out", tmp_path, "--overwrite")
    assert (refused.returncode, "not written by tileproof" in refused.stderr) == (2, True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ['{"format": 1}']


@pytest.mark.parametrize("below", ["", "shard-1"])
@pytest.mark.parametrize("other", [{"driver": "swiftshader"}, {"fault": "tiler_128"}], ids=str)
def test_another_drivers_folder_is_refused_and_still_opens(tmp_path, below, other):
    tileproof("run", "--out", tmp_path / below, *ONE_CASE, **other)
    refused = tileproof("measure", "--out", tmp_path, *SMALL)
    assert (refused.returncode, "another device or driver" in refused.stderr) == (2, True)
    assert [file.name for file in tmp_path.iterdir()] == [below or "results.json"]
    assert reported("html", tmp_path).exit_code == 0


def test_a_new_drivers_run_sets_the_old_ones_measurements_aside(tmp_path):
    _, earlier = measure(tmp_path, "--only", "budget", fault="tiler_128")
    refused = tileproof("run", "--out", tmp_path, *ONE_CASE)
    assert (refused.returncode, "another device or driver" in refused.stderr) == (2, True)
    assert tileproof("run", "--out", tmp_path, *ONE_CASE, "--overwrite").returncode == 0
    assert json.loads((tmp_path / "measurements.replaced.json").read_text()) == earlier
    assert reported("html", tmp_path).exit_code == 0

    measure(tmp_path, "--only", "budget", "--overwrite")
    assert not (tmp_path / "report.html").exists()
    assert tileproof("run", "--out", tmp_path, *ONE_CASE, "--overwrite").returncode == 0
    assert (tmp_path / "measurements.json").exists()


@pytest.mark.parametrize(
    "options",
    [
        ("--size", "63x64"),
        ("--size", "256"),
        ("--size", "64x64x64"),
        ("--size", "99999x99999"),
        ("--tile", "0x16"),
        ("--rounds", "5"),
        ("--bandwidth", "nan"),
        ("--only", "everything"),
        ("--layout", ROOT / "layouts/urp.toml"),
    ],
)
def test_bad_options_are_refused_in_one_line(tmp_path, options):
    done = tileproof("measure", "--out", tmp_path / "new", *options)
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1
    assert not (tmp_path / "new").exists()
