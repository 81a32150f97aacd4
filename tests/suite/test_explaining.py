"""Runs that end by explaining their failures, and `tileproof explain`."""

import json
import shutil
import subprocess

import pytest
from machine import BUILD, ROOT, results_in, tileproof

NOTHING_DRAWN = "--filter", "Tile.size/subpass_1x1:Decal.write_masks/subpass*"


def causes_in(folder):
    return json.loads((folder / "causes.json").read_text())


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("failed")
    assert tileproof("run", *NOTHING_DRAWN, "--out", folder, fault="draws_nothing").returncode == 1
    return folder


@pytest.fixture
def out(failed, tmp_path):
    return shutil.copytree(failed, tmp_path / "out")


def explain(folder, seconds=60, **machine):
    machine = machine or {"fault": "draws_nothing"}
    return tileproof("explain", "--out", folder, "--explain-seconds", seconds, **machine)


def test_the_walk_through_from_a_run_to_its_cause(tmp_path):
    options = "--filter", "Tile.resolved_area/*", "--explain-seconds", 120
    done = tileproof("run", *options, "--out", tmp_path / "results", driver="lavapipe22")
    assert done.returncode == 1
    explanation = causes_in(tmp_path / "results")
    [cause] = explanation["causes"]
    assert (cause["needs"], len(cause["cases"])) == (["scissor", "msaa"], 8)
    assert (explanation["finished"], explanation["unexplained"]) == (True, [])
    assert cause["remedies"] == ["without.scissor", "without.msaa"]
    assert done.stdout.splitlines()[0] in (ROOT / "docs/explaining.md").read_text()

    frame = "--frame", tmp_path / "results" / cause["frame"]
    assert tileproof("run", *frame, "--out", tmp_path / "22", driver="lavapipe22").returncode == 1
    assert tileproof("run", *frame, "--out", tmp_path / "26", "--validate").returncode == 0


def test_explaining_later_changes_no_result_and_goes_on(out):
    before = (out / "results.json").read_bytes()
    names = [case["name"] for case in results_in(out)["cases"] if case["status"] == "fail"]
    assert not (out / "causes.json").exists()

    assert explain(out, seconds=0).returncode == 3
    assert (causes_in(out)["finished"], causes_in(out)["unexplained"]) == (False, names)
    assert explain(out).returncode == 1
    [cause] = causes_in(out)["causes"]
    assert (cause["any_frame"], cause["remedies"]) == (True, [])
    assert sorted(cause["cases"]) == sorted(names)
    assert "Pass 1" in (out / cause["frame"]).with_suffix(".txt").read_text()
    assert (out / "results.json").read_bytes() == before


@pytest.mark.parametrize("seconds", [0, 60])
def test_a_validated_run_is_explained_at_once_or_later(tmp_path, seconds):
    options = "--filter", "Subresource.one_aspect_copy/subpass_1x", "--validate", "--out", tmp_path
    assert tileproof("run", *options, "--explain-seconds", seconds).returncode == 1
    if not seconds:
        assert explain(tmp_path, fault=None).returncode == 1
    [cause] = causes_in(tmp_path)["causes"]
    assert "copy" in cause["needs"]


def test_a_cause_lists_the_formats_that_fail_and_those_that_pass(tmp_path):
    options = "--filter", "Msaa.integer_resolve/subpass*", "--explain-seconds", 120
    tileproof("run", *options, "--out", tmp_path, fault="resolve_lost_on_integers")
    [cause] = causes_in(tmp_path)["causes"]
    failing, passing = (set(cause[key]["colour_format"]) for key in ("values", "passing_values"))
    assert {"R8_UINT", "A2B10G10R10_UINT_PACK32"} <= failing - passing
    assert {"R8G8B8A8_UNORM", "R16G16B16A16_SFLOAT"} <= passing - failing


def test_fail_fast_explains_nothing(tmp_path):
    options = *NOTHING_DRAWN, "--fail-fast", "--explain-seconds", 60, "--out", tmp_path
    assert tileproof("run", *options, fault="draws_nothing").returncode == 1
    assert not (tmp_path / "causes.json").exists()


def test_another_device_explains_nothing(out):
    done = explain(out, driver="swiftshader")
    assert (done.returncode, causes_in(out)["causes"]) == (2, [])


def test_a_new_run_removes_the_causes_and_none_of_a_users_files(out):
    (out / "causes").mkdir()
    (out / "causes/1.json").write_text("mine")
    assert explain(out).returncode == 1
    assert causes_in(out)["causes"][0]["frame"] == "causes/2.json"
    assert (
        tileproof(
            "run", *NOTHING_DRAWN[:1], "Tile.size/subpass_1x1", "--out", out, "--overwrite"
        ).returncode
        == 0
    )
    left = {str(path.relative_to(out)) for path in out.rglob("*") if path.is_file()}
    assert left == {"results.json", "causes/1.json"}
    assert (out / "causes/1.json").read_text() == "mine"


def test_another_tools_causes_are_left_alone(out):
    (out / "causes.json").write_text('{"mine": true}')
    done = explain(out)
    assert (done.returncode, causes_in(out)) == (2, {"mine": True})
    assert "was not written by tileproof" in done.stderr


def test_a_failure_whose_frame_is_damaged_is_unexplained(out):
    for frame in out.glob("images/*/frame.json"):
        frame.write_text("{")
    done = explain(out)
    assert (done.returncode, causes_in(out)["causes"]) == (1, [])
    assert "cannot explain by" in done.stderr


def test_a_folder_with_no_run_is_refused(tmp_path):
    done = explain(tmp_path / "none")
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "holds no run" in done.stderr


def test_a_drivers_fault_in_a_users_layout_is_explained_without_the_engines_shaders(tmp_path):
    bundle = tmp_path / "engine.bundle"
    layout = ROOT / "layouts/examples/engine-glsl.toml"
    subprocess.run(
        [BUILD / "bin/tileproof-lab", "layout", "build", layout, "--out", bundle], check=True
    )
    names = tileproof(
        "list", "--layout", bundle, "--filter", "RoundTrip.on_chip/subpass"
    ).stdout.split()
    options = "--layout", bundle, "--filter", names[0], "--explain-seconds", 120
    out = tmp_path / "out"
    assert tileproof("run", *options, "--out", out, fault="fetch_tile_corner").returncode == 1
    [cause] = causes_in(out)["causes"]
    assert (cause["needs"], "engine_shaders" in cause) == (["attachment_read"], False)
    assert "engine_functions" not in next(out.glob("images/*/frame.json")).read_text()
    assert "engine_functions" not in (out / cause["frame"]).read_text()
