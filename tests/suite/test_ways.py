"""Cases in ways of recording that are not their own."""

import pytest
from known_bugs import is_waived
from machine import results_in, tileproof

# Those whose barriers, layouts and usage are least like the frames of the group Recording.
CASES = [
    "Engine.compute_writes_light/subpass_rgba8",
    "Engine.last_frame/dynamic_submits",
    "Engine.shadow_map/subpass_nearest_d24s8",
    "LoadStore.preserved/subpass",
    "Msaa.post_process_subpass/subpass_4x",
    "Multiview.masks/subpass_gap_1x",
    "Precision.fetched_depth/subpass_d16",
    "Subresource.depth_copy/subpass_level_1x",
    "Tile.resolved_depth_area/subpass",
]


@pytest.mark.parametrize(
    "ways",
    [
        "narrow,read_only,least_usage,aliased",
        "by_render_pass,imageless,twice",
        "events,in_flight",
        "events2,general,threads",
        "sync2,generic,secondary,extended_state3",
    ],
)
def test_they_are_valid_vulkan_and_blame_no_healthy_driver(tmp_path, ways):
    options = "--filter", ":".join(CASES), "--recording", ways, "--validate"
    done = tileproof("run", "--out", tmp_path, *options)
    assert done.stderr == ""
    cases = results_in(tmp_path)["cases"]
    assert len(cases) == len(CASES)
    for case in cases:
        own_name = case["name"].partition("_as_")[0]
        assert case["status"] == "pass" or is_waived("lavapipe26", own_name), case["message"]


def test_only_a_render_pass_object_has_secondaries_with_samples_on_chip(tmp_path):
    options = "--filter", "Msaa.render_to_single_sampled/*_4x", "--recording", "secondary"
    tileproof("run", "--out", tmp_path, *options, "--validate")
    statuses = {case["traits"]["path"]: case["status"] for case in results_in(tmp_path)["cases"]}
    assert statuses == {"subpass": "pass", "dynamic": "skip"}


def test_validation_is_silent_on_a_render_area_whose_layout_stays(tmp_path):
    options = "--filter", "Tile.generated/subpass_seed_341", "--recording", "by_render_pass,general"
    assert tileproof("run", "--out", tmp_path, *options, "--validate").returncode == 0
