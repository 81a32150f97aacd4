"""From a layout file to the runner's verdict, on real drivers."""

import lzma
import os
import re
import struct

import pytest
from lab.lab_tools import (
    LAYOUTS,
    built,
    cases,
    read_bundle,
    run,
    sweep,
    with_checksum,
    with_manifest,
    written,
)
from lab.random_layouts import random_layout
from machine import ROOT, results_in, tileproof
from tileproof_lab.bundle import MAX_BYTES

# Built at 5896c6a, with the names of the cases that each ran there. Do not make them again.
FORMAT_1 = ROOT / "tests/lab/format_1"
ROUND_TRIP = ("--filter", "RoundTrip.*")


@pytest.fixture(scope="module")
def bundles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundles")
    names = ("compact", "urp", "khronos-subpasses")
    return {name: built(LAYOUTS / f"{name}.toml", folder) for name in names}


@pytest.mark.parametrize("name", ["compact", "urp", "khronos-subpasses"])
def test_a_bundle_passes_and_is_named_in_the_results(bundles, tmp_path, name):
    result = run(bundles[name], tmp_path, "--filter", "RoundTrip.*/subpass*:Parity.*/subpass_o*")
    assert result.returncode == 0, result.stdout + result.stderr
    assert {"RoundTrip", "Parity"} <= {c["name"].split(".")[0] for c in cases(tmp_path, "pass")}
    layout = read_bundle(bundles[name])[0]["layout"]
    recorded = results_in(tmp_path / "results")["suite"]["layout"]
    assert (recorded["name"], recorded["hash"]) == (name, layout["hash"])


@pytest.mark.parametrize(("fault", "status"), [(None, "pass"), ("bin_seam", "fail")])
def test_a_users_layout_is_judged_at_a_phones_size(bundles, tmp_path, fault, status):
    large = "LoadStore.phone_sized*/subpass"
    run(bundles["urp"], tmp_path, "--filter", large, fault=fault)
    [case] = cases(tmp_path, status)
    assert (case["traits"]["large_target"], case["traits"]["users_layout"]) == ("yes", "yes")
    quick = tileproof("list", "--layout", bundles["urp"], "--layout-only", "--quick").stdout
    assert ".phone_sized" not in quick


def test_the_cases_that_need_no_layout_run_as_well(bundles, tmp_path):
    def names(*options):
        return set(tileproof("list", *options).stdout.split())

    own = names("--layout", bundles["urp"], "--layout-only")
    others = names() - names("--layout", bundles["compact"], "--layout-only")
    assert names("--layout", bundles["urp"]) >= own | others
    assert tileproof("list", "--layout-only").returncode == 2

    wanted = "--filter", "Decal.blending/subpass_rgba8:Decal.stacked/subpass_fetch"
    tileproof("run", "--layout", bundles["urp"], *wanted, "--out", tmp_path / "results")
    results = results_in(tmp_path / "results")
    assert [case["traits"].get("users_layout") for case in results["cases"]] == [None, "yes"]
    assert results["suite"]["users_layout"]["samples"] == [1]
    assert "R8G8B8A8_SRGB" in results["suite"]["users_layout"]["formats"]


@pytest.mark.parametrize("seed", [0, 1, 2, *sweep(range(3, 8))])
def test_a_random_layout_round_trips(tmp_path, seed):
    bundle = built(written(tmp_path / "random.toml", random_layout(seed)), tmp_path)
    result = run(bundle, tmp_path, *ROUND_TRIP)
    assert result.returncode == 0, result.stdout + result.stderr + random_layout(seed)


DAMAGE = {
    "flipped_bit": (lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "damaged"),
    "cut_short": (lambda data: data[:-400], "damaged"),
    "cut_short_and_signed": (lambda data: with_checksum(data[:-400]), "damaged"),
    "empty": (lambda _: b"", "not a layout bundle"),
    "the_toml": (lambda _: (LAYOUTS / "urp.toml").read_bytes(), "layout build"),
    "newer_format": (lambda data: data[:8] + struct.pack("<I", 3) + data[12:], "newer"),
    "bits_outside": (
        lambda data: with_checksum(data.replace(b'"shift":0', b'"shift":9', 1)),
        "outside",
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_bundle_is_refused(bundles, tmp_path, damage):
    change, message = DAMAGE[damage]
    (tmp_path / "bad.bundle").write_bytes(change(bundles["urp"].read_bytes()))
    result = run(tmp_path / "bad.bundle", tmp_path)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    assert not (tmp_path / "results/results.json").exists()


@pytest.mark.parametrize("name", ["compact", "engine-glsl"])
def test_a_bundle_of_format_1_runs_every_case_that_it_ran(tmp_path, name):
    def released(kind):
        file = tmp_path / kind
        file.write_bytes(lzma.decompress((FORMAT_1 / f"{name}.{kind}.xz").read_bytes()))
        return file

    bundle, names = released("bundle"), released("cases")
    result = tileproof(
        "run", "--layout", bundle, "--caselist", names, "--out", tmp_path / "results"
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert len(results_in(tmp_path / "results")["cases"]) == len(names.read_text().split())
    assert all(case["lacks"]["kind"] != "program" for case in cases(tmp_path, "skip"))

    run(bundle, tmp_path, "--filter", "RoundTrip.on_chip/subpass", "--overwrite")
    [twins] = cases(tmp_path, "skip")
    assert twins["lacks"]["name"] == "show_bits"


@pytest.mark.parametrize(
    ("fault", "blame"), [("fetch_tile_corner", "driver"), ("unorm8_scaled_by_256", "layout")]
)
def test_a_bundle_of_format_1_blames_a_driver_only_if_a_plainer_frame_passes(
    tmp_path, fault, blame
):
    bundle = tmp_path / "engine.bundle"
    bundle.write_bytes(lzma.decompress((FORMAT_1 / "engine-glsl.bundle.xz").read_bytes()))
    result = run(bundle, tmp_path, "--filter", "Parity.scene/subpass_overlap", fault=fault)
    [case] = cases(tmp_path, "fail")
    assert ("or else the driver does" in result.stdout) == (blame == "layout")
    assert (case["blame"], "newly built bundle" in case["message"]) == (blame, blame == "layout")


def test_a_case_that_needs_more_than_the_bundle_has_skips_and_says_to_rebuild(bundles, tmp_path):
    def drop_decals(manifest):
        programs = manifest["programs"]
        programs[:] = [each for each in programs if each["meaning"]["name"] != "decal_fetch"]

    bundle = tmp_path / "older.bundle"
    bundle.write_bytes(with_manifest(bundles["compact"].read_bytes(), drop_decals))
    assert run(bundle, tmp_path, "--filter", "Decal.*/subpass*").returncode == 0
    assert cases(tmp_path, "pass")
    assert {case["lacks"]["kind"] for case in cases(tmp_path, "skip")} == {"program"}
    assert all("rebuild it" in case["message"] for case in cases(tmp_path, "skip"))


def test_an_oversized_bundle_is_refused(bundles, tmp_path):
    (tmp_path / "big.bundle").write_bytes(bundles["urp"].read_bytes())
    os.truncate(tmp_path / "big.bundle", MAX_BYTES + 1)
    result = run(tmp_path / "big.bundle", tmp_path)
    assert (result.returncode, "64 MiB" in result.stderr) == (2, True), result.stderr


def test_a_layout_too_big_for_a_simulated_device_is_skipped_and_no_success(tmp_path):
    keys = (f"attachments.g{i} = 'R8_UNORM'\nfields.f{i} = 'g{i}.r'\n" for i in range(5))
    bundle = built(written(tmp_path / "big.toml", "".join(keys)), tmp_path)
    result = run(bundle, tmp_path, fault="minimum_vulkan_1_1")
    assert result.returncode == 3, result.stdout + result.stderr
    assert cases(tmp_path, "skip") == results_in(tmp_path / "results")["cases"]
    assert any("maxColorAttachments" in case["message"] for case in cases(tmp_path, "skip"))


def test_the_tutorial_goes_as_it_says(tmp_path):
    page = (LAYOUTS.parent / "docs/layout-tutorial.md").read_text()
    layout, engine, shader = re.findall(r"```(?:toml|glsl)\n(.*?)```", page, re.S)
    mine = written(tmp_path / "mine.toml", layout + engine)
    written(tmp_path / "gbuffer.glsl", shader)
    assert run(built(mine, tmp_path), tmp_path, *ROUND_TRIP).returncode == 1
    assert "occlusion" in cases(tmp_path, "fail")[0]["message"]
    written(tmp_path / "gbuffer.glsl", shader.replace("* 63.0", "* 63.0 + 0.5"))
    assert run(built(mine, tmp_path), tmp_path / "again", *ROUND_TRIP).returncode == 0
