"""From a layout file to the runner's verdict, on real drivers."""

import lzma
import os
import re
import struct

import pytest
from lab.lab_tools import (
    LAYOUTS,
    built,
    edited_example,
    read_bundle,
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


def run(bundle, folder, *options, **machine):
    return tileproof("run", "--layout", bundle, "--out", folder / "results", *options, **machine)


def cases(folder, status):
    return [case for case in results_in(folder / "results")["cases"] if case["status"] == status]


@pytest.mark.parametrize("driver", ["lavapipe26", "swiftshader"])
@pytest.mark.parametrize("name", ["compact", "urp", "khronos-subpasses"])
def test_a_shipped_layout_passes(bundles, tmp_path, name, driver):
    # The suite's own runs cover compact in full, with the same shaders.
    wanted = "RoundTrip.*:Parity.*" if name == "compact" else "*"
    result = run(bundles[name], tmp_path, "--filter", f"{wanted}-*.phone_sized*", driver=driver)
    assert result.returncode == 0, result.stdout + result.stderr
    assert {"RoundTrip", "Parity"} <= {c["name"].split(".")[0] for c in cases(tmp_path, "pass")}
    layout = read_bundle(bundles[name])[0]["layout"]
    recorded = results_in(tmp_path / "results")["suite"]["layout"]
    assert (recorded["name"], recorded["hash"]) == (name, layout["hash"])


@pytest.mark.parametrize(("fault", "status"), [(None, "pass"), ("bin_seam", "fail")])
def test_a_users_layout_is_judged_at_a_phones_size(bundles, tmp_path, fault, status):
    large = "*.phone_sized*/subpass"
    run(bundles["urp"], tmp_path, "--filter", large, fault=fault)
    groups = {case["name"].split(".")[0] for case in cases(tmp_path, status)}
    assert groups >= {"Parity", "LoadStore"}
    assert len(cases(tmp_path, status)) + len(cases(tmp_path, "skip")) == len(
        results_in(tmp_path / "results")["cases"]
    )
    assert ".phone_sized" not in tileproof("list", "--layout", bundles["urp"], "--quick").stdout


@pytest.mark.parametrize("language", ["glsl", "hlsl"])
def test_an_engines_functions_pass(tmp_path, language):
    bundle = built(edited_example(tmp_path, language), tmp_path)
    result = run(bundle, tmp_path, "--filter", "RoundTrip.*:Parity.*/subpass*")
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("language", "old", "new", "field"),
    [
        ("glsl", "31.0 + 0.5", "31.0", "occlusion"),
        ("hlsl", "4095.0 + 0.5", "4095.0", "normal"),
        ("glsl", "(normal), smoothness, by_class", "(normal), by_class, smoothness", "smoothness"),
        ("hlsl", "float4(specular, occlusion)", "float4(specular, smoothness)", "occlusion"),
        ("glsl", "packed_byte >> 5", "packed_byte >> 4", "class"),
        ("glsl", "class, shadow, normal", "class, floor(shadow * 31.0) / 31.0, normal", "shadow"),
    ],
    ids=["no_half_step", "no_half_step_hlsl", "swapped", "wrong_hlsl", "unpack", "repack"],
)
def test_a_wrong_engine_function_fails_with_the_field_named(tmp_path, language, old, new, field):
    bundle = built(edited_example(tmp_path, language, old, new), tmp_path)
    assert run(bundle, tmp_path, "--filter", "RoundTrip.*/sampled*").returncode == 1
    failures = cases(tmp_path, "fail")
    assert ("layout", field) in {(case["blame"], case.get("field")) for case in failures}, failures


@pytest.mark.parametrize("seed", range(8))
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
    result = run(bundle, tmp_path, "--caselist", names)
    assert result.returncode == 0, result.stdout + result.stderr
    assert len(results_in(tmp_path / "results")["cases"]) == len(names.read_text().split())
    assert all(case["lacks"]["kind"] != "program" for case in cases(tmp_path, "skip"))

    run(bundle, tmp_path, "--filter", "RoundTrip.on_chip/subpass", "--overwrite")
    [twins] = cases(tmp_path, "skip")
    assert twins["lacks"]["name"] == "show_bits"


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
