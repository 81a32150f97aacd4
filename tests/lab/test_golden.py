"""`golden check|update|diff`, around a stand-in runner that copies prepared images."""

import json

import numpy as np
import pytest
from lab.lab_tools import lab, written
from tileproof_lab.golden import store
from tileproof_lab.golden.images import read_image, write_image

RAMP = np.arange(4 * 6 * 3, dtype=np.uint8).reshape(4, 6, 3)


@pytest.fixture
def golden(tmp_path):
    """Runs a golden command. Images a and b start out current."""
    (tmp_path / "fresh").mkdir()
    write_image(tmp_path / "fresh/a.png", RAMP)
    write_image(tmp_path / "fresh/b.png", RAMP[::-1])
    runner = written(tmp_path / "runner", f'#!/bin/sh\ncp {tmp_path}/fresh/*.png "$3"\n')
    runner.chmod(0o755)

    def run(*arguments):
        return lab("golden", *arguments, "--golden", tmp_path / "golden", "--runner", runner)

    assert run("update").exit_code == 0
    return run


def changed_ramp():
    pixels = RAMP.copy()
    pixels[2, 5, 1] += 3
    return pixels


def test_updated_images_are_the_references_and_pass(golden, tmp_path):
    assert (read_image(tmp_path / "golden/a.png") == RAMP).all()
    entry = json.loads((tmp_path / "golden/manifest.json").read_text())["images"]["a"]
    assert (entry["width"], entry["height"]) == (6, 4)
    assert golden("check").exit_code == golden("diff", "--out", tmp_path / "diff").exit_code == 0


DAMAGE = {
    "a: stale: 1 of 24 pixels": lambda at: write_image(at / "fresh/a.png", changed_ramp()),
    "a: stale: 6x4 has become 6x2": lambda at: write_image(at / "fresh/a.png", RAMP[:2]),
    "c: missing": lambda at: write_image(at / "fresh/c.png", RAMP),
    "b: extra": lambda at: (at / "fresh/b.png").unlink(),
    "a: unreadable": lambda at: written(at / "golden/a.png", "not a picture"),
    "manifest.json: missing or unreadable": lambda at: written(
        at / "golden/manifest.json", f"<<<<<<< HEAD\n{(at / 'golden/manifest.json').read_text()}"
    ),
    "a: does not match manifest.json": lambda at: written(
        at / "golden/manifest.json", '{"format": 1, "images": {}}'
    ),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_check_fails_until_an_update(golden, tmp_path, message):
    DAMAGE[message](tmp_path)
    result = golden("check")
    assert (result.exit_code, message in result.stdout) == (1, True), result.stdout
    assert golden("update").exit_code == golden("check").exit_code == 0


def test_update_touches_only_what_changed_and_keeps_a_strangers_image(golden, tmp_path):
    write_image(tmp_path / "fresh/a.png", changed_ramp())
    write_image(tmp_path / "golden/photo.png", RAMP)
    before = (tmp_path / "golden/b.png").stat().st_mtime_ns
    result = golden("update")
    assert "a: written" in result.stdout
    assert (tmp_path / "golden/b.png").stat().st_mtime_ns == before
    assert (result.exit_code, (tmp_path / "golden/photo.png").exists()) == (1, True)


@pytest.mark.parametrize("name", ["manifest.json", "c.png"])
def test_update_replaces_no_strangers_file(golden, tmp_path, name):
    write_image(tmp_path / "fresh/a.png", changed_ramp())
    write_image(tmp_path / "fresh/c.png", RAMP)
    written(tmp_path / "golden" / name, '{"name": "a web app"}')
    before = {file: file.read_bytes() for file in (tmp_path / "golden").iterdir()}
    result = golden("update")
    assert (result.exit_code, name in result.stderr) == (2, True)
    assert {file: file.read_bytes() for file in (tmp_path / "golden").iterdir()} == before


def test_a_strangers_partial_file_is_no_draft(golden, tmp_path):
    write_image(tmp_path / "fresh/a.png", changed_ramp())
    kept = written(tmp_path / "golden/manifest.json.partial", "mine")
    assert (golden("update").exit_code, kept.read_text()) == (0, "mine")


@pytest.mark.parametrize("images", ["[" * 200_000, "9" * 5000], ids=["deep", "long"])
def test_a_monstrous_manifest_is_unreadable(golden, tmp_path, images):
    written(tmp_path / "golden/manifest.json", f'{{"format": 1, "images": {images}}}')
    result = golden("check")
    assert (result.exit_code, "manifest.json: missing or unreadable" in result.stdout) == (1, True)


def test_diff_replaces_its_own_pictures_and_no_others(golden, tmp_path):
    write_image(tmp_path / "fresh/a.png", changed_ramp())
    assert [golden("diff", "--out", tmp_path / "diff").exit_code for _ in range(2)] == [1, 1]
    kept = written(tmp_path / "diff/a.reference.png", "mine")
    assert (golden("diff", "--out", tmp_path / "diff").exit_code, kept.read_text()) == (2, "mine")


def test_diff_measures_and_draws_the_change(golden, tmp_path):
    write_image(tmp_path / "fresh/a.png", changed_ramp())
    result = golden("diff", "--out", tmp_path / "diff")
    assert (result.exit_code, "worst 3 levels at (5, 2)" in result.stdout) == (1, True)
    picture = read_image(tmp_path / "diff/a.difference.png")
    assert picture[2, 5, 1] == picture.sum() == 48


def test_images_over_the_size_limit_fail(golden, monkeypatch):
    monkeypatch.setattr(store, "MAX_BYTES", 100)
    result = golden("check")
    assert (result.exit_code, "must stay under 100" in result.stdout) == (1, True)


@pytest.mark.parametrize("body", ["echo broken >&2; exit 1", "true"])
def test_a_runner_that_makes_nothing_leaves_the_images_alone(golden, tmp_path, body):
    written(tmp_path / "runner", f"#!/bin/sh\n{body}\n")
    assert golden("update").exit_code == 3
    assert (tmp_path / "golden/a.png").exists()
