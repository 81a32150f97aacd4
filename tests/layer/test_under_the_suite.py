"""The layer under the real runner: its emulation works, and its own calls are valid."""

import subprocess
from collections import Counter

import pytest
from machine import BUILD, RUNNER, environment, results_in, tileproof
from tileproof_lab.simulation import LAYER, VALIDATION, WITNESSES, read_catalogue, read_table


def test_the_catalogue_has_unique_names_and_whole_sentences():
    catalogue = read_catalogue(BUILD)
    names = [fault.name for fault in catalogue]
    assert len(set(names)) == len(names)
    assert all(fault.summary.endswith(".") for fault in catalogue)
    assert {name for fault in catalogue for name in fault.base.split(",") if name} <= set(names)
    assert {fault for fault, _ in read_table(WITNESSES)} <= set(names)


def test_each_counted_instruction_stands_once_and_names_its_mutant():
    rows = read_table(BUILD / "layer/instructions.tsv")
    assert len({name for name, _, _ in rows}) == len(rows)
    assert Counter(family for _, family, _ in rows) == {"core": 132, "extended": 81}
    mutants = {fault.name for fault in read_catalogue(BUILD) if fault.kind == "mutant"}
    assert {mutant for _, _, mutant in rows if mutant} == mutants


def run_validated(out, fault, cases, *, above):
    layers = [(VALIDATION, BUILD / "validation"), (LAYER, BUILD / "layer")][:: 1 if above else -1]
    variables = environment(fault=fault) | {
        "VK_INSTANCE_LAYERS": ":".join(name for name, _ in layers),
        "VK_ADD_LAYER_PATH": ":".join(str(folder) for _, folder in layers),
    }
    command = [RUNNER, "run", "--out", out, "--validate", "--filter", ":".join(cases)]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    return {case["status"] for case in results_in(out)["cases"]}, done.stderr


@pytest.mark.parametrize("above", [True, False])
def test_tile_images_are_emulated_in_valid_vulkan(tmp_path, above):
    cases = ["Decal.stacked/tile_image_fetch", "Visibility.depth_input/tile_image_4x_d24"]
    statuses, stderr = run_validated(tmp_path / "out", "tile_image", cases, above=above)
    assert statuses == {"pass"}, stderr


def test_patched_shaders_and_added_commands_are_valid(tmp_path):
    faults = "self_read_stale,self_read_edges,round_down,junk_in_dont_care,clear_skips_empty_tiles"
    cases = ["Visibility.self_read/subpass_1x_rgba8", "Tile.empty_tiles/subpass_clear"]
    statuses, stderr = run_validated(tmp_path / "out", faults, cases, above=False)
    assert statuses == {"fail"}
    assert "validation:" not in stderr


@pytest.mark.parametrize(
    "faults",
    [
        "junk_in_dont_care,junk_from_undefined_layout,junk_above_d24",
        "vertices_truncated,round_down",
    ],
)
def test_the_layers_own_calls_are_valid_among_those_of_engines(tmp_path, faults):
    cases = ["Recording.habits/subpass_*", "Multiview.masks/dynamic_gap_1x"]
    cases += ["Visibility.one_aspect/dynamic_stencil_1x", "Subresource.attachments/subpass_face"]
    statuses, stderr = run_validated(tmp_path / "out", faults, cases, above=False)
    assert statuses == {"pass"}, stderr


def test_the_minimal_device_offers_nothing_optional(tmp_path):
    tileproof("run", "--out", tmp_path / "out", "--filter", "Merge.*", fault="minimum_vulkan_1_1")
    device = results_in(tmp_path / "out")["device"]
    assert device["api_version"].startswith("1.1.")
    assert device["extensions"] == []
    assert device["paths"] == ["sampled", "subpass"]
    assert "simulated" in device["name"]


def test_a_validation_error_fails_its_case_for_good(tmp_path):
    # Above the validator, this fault gives an integer image a linear sampler.
    cases = ["Msaa.integer_resolve/subpass_4x_in_pass"]
    run_validated(tmp_path / "out", "nearest_filter_is_linear", cases, above=False)
    [case] = results_in(tmp_path / "out")["cases"]
    assert (case["status"], case["blame"], case["failed_attempts"]) == ("fail", "suite", 1)
    assert case["message"].startswith("validation: VUID-vkCmdDispatch-magFilter-04553")
