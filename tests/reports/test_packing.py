"""Wrong packed bits that are the engine's doing, or the device's legal rounding."""

import json

import pytest
from reports.folders import FAIL, PARITY, PATHS, report, results, write
from tileproof_report.advice import advise
from tileproof_report.record import load

BEFORE_STORAGE = "RoundTrip.before_storage/sampled_highp"
BY_ENGINE = FAIL | {"basis": "contract", "rule_id": "engine_functions"}
BY_LAYOUT = BY_ENGINE | {"blame": "layout", "field": "occlusion", "step": "geometry"}
ROUNDED = {"status": "warn", "rule_id": "packed_bits"}
BROKEN_BY_ROUNDING = FAIL | {"basis": "contract", "rule_id": "packed_bits"}


def on_every_path(members, *tests):
    return {test.format(path): members for test in tests for path in PATHS}


def advice_on(folder, changes):
    return advise(load(write(folder, results(changes))))


def test_a_wrong_pack_function_is_named_and_the_device_is_not_blamed(tmp_path):
    changes = {BEFORE_STORAGE: BY_LAYOUT, "Tile.size/subpass_1x1": BROKEN_BY_ROUNDING}
    changes["Normal.own_normals/subpass"] = BY_ENGINE
    changes |= on_every_path(BY_ENGINE, "Parity.scene/{}_gallery", "Msaa.lighting/{}_4x")
    changes |= on_every_path(ROUNDED, "Decal.stacked/{}")
    folder = write(tmp_path / "run", results(changes))
    assert "The layout's pack function is wrong for occlusion" in report("html", folder).output
    assert "pack function is wrong for occlusion" in (folder / "report.html").read_text()
    report("fleet", folder, "--out", tmp_path / "site")
    [entry] = json.loads((tmp_path / "site/fleet.json").read_text())["devices"]
    assert (entry["verdict"], entry["avoid"], entry["warnings"]) == ("unknown", [], [])
    assert {entry["paths"][path] for path in PATHS} == {"partial"}


def test_bits_that_go_wrong_only_in_ambient_are_not_blamed_on_pack(tmp_path):
    late = BY_LAYOUT | {"step": "ambient"}
    assert "unpack or repack function" in advice_on(tmp_path, {BEFORE_STORAGE: late}).headline


def test_a_wrong_pack_function_does_not_excuse_a_crash(tmp_path):
    advice = advice_on(tmp_path, {BEFORE_STORAGE: BY_LAYOUT, PARITY: {"status": "crash"}})
    assert (advice.verdict, advice.paths["subpass"].state) == ("unsafe", "unsafe")
    assert "pack function" in advice.headline
    assert "1 other failure" in advice.summary


@pytest.mark.parametrize(
    "changes",
    [
        {BEFORE_STORAGE: FAIL | {"traits": {"before_storage": "yes"}}},
        {BEFORE_STORAGE: {}} | on_every_path(BY_ENGINE, "Tile.size/{}_1x1"),
    ],
    ids=["generated function", "sound function"],
)
def test_without_proof_against_the_engine_the_device_is_blamed(tmp_path, changes):
    advice = advice_on(tmp_path, changes)
    assert advice.headline == "A packed G-buffer is not safe on this device"


def test_legal_rounding_is_one_entry_that_says_what_to_do(tmp_path):
    changes = on_every_path(ROUNDED, "Decal.stacked/{}", "Decal.depth_tested/{}", "Filter.a/{}")
    advice = advice_on(tmp_path, changes)
    [entry] = advice.warnings
    assert (*entry.features, entry.tally) == ("unorm_packed_bits", "15 warnings")
    assert advice.verdict == "safe"
    assert "UINT attachment" in report("html", tmp_path).output
    for name in ("report.html", "report.md"):
        assert (tmp_path / name).read_text().count("Keep them in a UINT attachment") == 1


def test_failures_by_legal_rounding_share_that_entry_and_it_excuses_none(tmp_path):
    changes = on_every_path(ROUNDED, "Decal.stacked/{}")
    changes |= on_every_path(BROKEN_BY_ROUNDING, "Decal.depth_tested/{}", "Filter.a/{}")
    advice = advice_on(tmp_path, changes)
    [entry] = advice.warnings
    assert (*entry.features, entry.tally) == ("unorm_packed_bits", "10 failures and 5 warnings")
    assert (advice.verdict, advice.avoid) == ("unsafe", [])


def test_warnings_with_one_feature_and_condition_are_one_entry(tmp_path):
    changes = on_every_path(
        {"status": "warn", "topic": "decals"}, "Decal.stacked/{}", "Decal.depth_tested/{}"
    )
    [entry] = advice_on(tmp_path, changes).warnings
    assert (entry.text, entry.tally) == ("Decals", "10 warnings")
