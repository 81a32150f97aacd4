"""What no installable driver offers, on the fault layer's simulation."""

import pytest
from machine import results_in, tileproof


def run(folder, cases, fault, *options):
    done = tileproof("run", "--out", folder, "--filter", cases, *options, fault=fault)
    return done.returncode, {case["name"]: case for case in results_in(folder)["cases"]}


def test_without_the_extension_merge_is_skipped_and_no_success(tmp_path):
    code, cases = run(tmp_path, "Merge.*", None)
    assert code == 3
    assert all("VK_EXT_subpass_merge_feedback" in case["message"] for case in cases.values())


@pytest.mark.parametrize("tiler", ["tiler_128", "tiler_256"])
def test_a_tiler_merges_one_sample_and_says_why_not_four(tmp_path, tiler):
    code, cases = run(tmp_path, "Merge.*", tiler, "--validate")
    assert code == 0
    assert results_in(tmp_path)["device"]["simulation"]
    merged = cases["Merge.gbuffer_pass/subpass_1x"]
    assert merged["status"] == "pass"
    assert merged["metrics"]["merge_count"] == 1
    assert merged["metrics"]["merge_statuses"][1:] == ["merged"] * 3
    split = cases["Merge.gbuffer_pass/subpass_4x"]
    assert split["status"] == "warn"
    assert "insufficient_storage" in split["message"]
    assert split["metrics"]["merge_descriptions"][1] in split["message"]
    assert cases["Merge.disallowed_for_pass/subpass"]["metrics"]["merge_count"] == 4
    assert cases["Merge.same_picture/subpass"]["status"] == "pass"


def test_a_tiler_that_contradicts_itself_fails(tmp_path):
    code, cases = run(tmp_path, "Merge.gbuffer_pass/subpass_1x", "tiler_contradicts")
    assert code == 1
    [case] = cases.values()
    assert (case["status"], case["basis"]) == ("fail", "spec")
    assert "subpass" in case["message"]


def test_lazy_memory_records_its_commitment(tmp_path):
    _, cases = run(tmp_path, "LoadStore.transient/subpass", "lazy_memory")
    metrics = cases["LoadStore.transient/subpass"]["metrics"]
    assert metrics["lazy_bytes"] > metrics["lazy_bytes_committed"] == 0


def test_a_failure_keeps_its_pictures_and_a_view_of_each_field(tmp_path):
    name = "Decal.keeps_packed_byte/subpass_write_mask"
    code, cases = run(tmp_path, name, "mask_ignored_with_depth_test")
    assert code == 1
    assert cases[name]["message"].startswith("class changed after the decal")
    images = cases[name]["images"]
    assert {"expected", "actual", "difference"} <= set(images)
    for field in ("albedo", "class", "normal", "smoothness"):
        assert any(field in image for image in images)
    assert all((tmp_path / file).read_bytes().startswith(b"\x89PNG") for file in images.values())
