"""Generated programs as spirv-val sees them, and what a failure says of a miscompiled one."""

import base64
import json
import subprocess

import pytest
from machine import ROOT, results_in, tileproof

SPIRV_VAL = ROOT / ".deps/vulkan/bin/spirv-val"
# lavapipe skips these, so its validation layer never sees them.
UNSEEN = "Shader.float_controls/*:Shader.varyings/*:Shader.in_place/tile_image_*"


def validates(folder):
    command = [SPIRV_VAL, "--target-env", "vulkan1.1", folder]
    return subprocess.run(command, capture_output=True, text=True)


def test_seeded_programs_are_valid_in_every_stage_shape_and_version():
    done = subprocess.run([ROOT / "ci/programs", "210"], capture_output=True, text=True)
    assert done.stdout == "spirv-val accepts 210 programs.\n", done.stderr


def test_the_modules_that_lavapipe_skips_are_valid(tmp_path):
    modules = set()
    for file in tileproof("frames", "--out", tmp_path, "--filter", UNSEEN).stdout.split():
        for program in json.loads((tmp_path / file).read_text())["programs"].values():
            modules |= {base64.b64decode(module["words"]) for module in program["spirv"]}
    for number, words in enumerate(modules):
        (tmp_path / f"{number}.spv").write_bytes(words)
    done = validates(tmp_path)
    assert (len(modules) > 30, done.returncode) == (True, 0), done.stderr
    (tmp_path / "0.spv").write_bytes(max(modules, key=len)[:-4])
    assert validates(tmp_path).returncode != 0


def failure(tmp_path, case, fault):
    tileproof("run", "--out", tmp_path / "out", "--filter", f"Shader.{case}", fault=fault)
    (result,) = results_in(tmp_path / "out")["cases"]
    assert (result["status"], result["basis"], result["rule_id"]) == ("fail", "spec", "shader")
    return result


@pytest.mark.parametrize(
    ("case", "stage"),
    [
        ("operations/subpass_rounding_mediump", "fragment"),
        ("operations_by_stage/subpass_vertex_rounding", "vertex"),
        ("operations_by_stage/subpass_compute_rounding", "compute"),
    ],
)
def test_one_wrong_operation_among_many_is_named_with_its_values(tmp_path, case, stage):
    result = failure(tmp_path, case, "swap.RoundEven")
    said = result["metrics"]
    assert (said["shader_stage"], said["operation"]) == (stage, "RoundEven")

    def numbers(words):
        return [float(each) for each in words.strip("()").split(",")]

    given = numbers(said["operands"][0].removeprefix("constant "))
    assert numbers(said["operation_expected"]) == [round(each) for each in given]
    assert numbers(said["operation_actual"]) != numbers(said["operation_expected"])
    assert f"RoundEven({said['operands'][0]}) must give" in result["message"]


def test_in_a_seeded_program_it_is_the_first_wrong_operation_and_not_the_last(tmp_path):
    said = failure(tmp_path, "random/subpass_seed_0", "swap.FMax")["metrics"]
    assert (said["shader_topic"], said["operation"]) == ("the program of seed 0", "FMax")


def test_a_wrong_turn_is_named_too(tmp_path):
    said = failure(tmp_path, "structure/subpass_switches_plain", "falling_case_skipped")["metrics"]
    turns = said["operation"], said["operation_expected"], said["operation_actual"]
    assert turns == ("choice", "case 2 of a choice", "case 3 of a choice")


def test_the_saved_frame_names_the_same_operation(tmp_path):
    result = failure(tmp_path, "operations/subpass_rounding_mediump", "swap.Floor")
    frame = tmp_path / "out" / result["frame"]
    tileproof("run", "--frame", frame, "--out", tmp_path / "again", fault="swap.Floor")
    assert results_in(tmp_path / "again")["cases"][0]["message"] == result["message"]
